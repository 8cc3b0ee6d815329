// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ void set(unsigned *p, unsigned v) {
    *p = v;
}
__global__ void uniform_through_pointer(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a = 0, b = 0, c = 0;
    unsigned *p = &a;
    set(&b, t);
    memcpy(&c, in + g, 4);
    __syncthreads();
    *p = g;
    __syncthreads();
    out[g] = a + 3 * b + c;
}
