// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void global_handoff(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = in[g];
    __syncthreads();
    unsigned v = out[blockIdx.x * 32 + 31 - t];
    __syncthreads();
    out[g] = v + 1;
}
