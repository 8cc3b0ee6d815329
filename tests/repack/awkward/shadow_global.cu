// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ const unsigned v = 77;
__global__ void shadow_global(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a = v + t;
    __syncthreads();
    a += v;
    unsigned v = in[g];
    __syncthreads();
    out[g] = a + v;
}
