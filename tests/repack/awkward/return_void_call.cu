// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ void finish(unsigned *to, unsigned v) {
    *to = v + threadIdx.x;
}
__global__ void return_void_call(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    __syncthreads();
    if (t & 1) return finish(out + g, 1);
    out[g] = 2;
}
