// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned char low(unsigned char v, float f) {
    __syncthreads();
    return v * f + 256 * 0;
}
__global__ void helper_converts(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = low(in[g] % 100 + 512, 2) + low(low(t, 1), 1.5);
}
