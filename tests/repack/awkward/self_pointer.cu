// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Own {
    unsigned a[2], *p;
    __device__ Own(unsigned v) : a{v, 1}, p(a) {}
};
__global__ void self_pointer(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    Own o(in[g]);
    __syncthreads();
    o.a[0]++;
    out[g] = *o.p;
}
