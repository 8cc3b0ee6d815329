// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void uniform_load_then_store(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = out[blockIdx.x * 32];
    __syncthreads();
    out[g] = v + t;
    unsigned w = out[g];
    __syncthreads();
    out[g] += w;
}
