// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void uniform_store_counted(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    if (t == 0) s[0] = 0;
    __syncthreads();
    atomicAdd(s, 1);
    for (int i = 0; i < 2; i++, atomicAdd(s, 100)) __syncthreads();
    __syncthreads();
    out[g] = s[0];
}
