// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned down(unsigned n) {
    return n ? down(n - 1) * 3 + threadIdx.x + blockIdx.x : 1;
}
__global__ void recursion(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = down(t % 4);
}
