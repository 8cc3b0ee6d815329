// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ const unsigned t = 1000;
__device__ unsigned far(unsigned g) {
    __syncthreads();
    return t + g;
}
__global__ void helper_name_capture(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = far(t + g);
}
