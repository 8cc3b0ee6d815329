// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned later(unsigned);
__global__ void helper_declared_later(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = later(in[g]);
}
__device__ const unsigned extra = 4;
__device__ unsigned later(unsigned v) {
    return v + threadIdx.x + blockIdx.x + extra;
}
