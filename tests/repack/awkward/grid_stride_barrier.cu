// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void grid_stride_barrier(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    for (unsigned i = g; i < 256 - 64; i += 64 * gridDim.x) {
        s[t] = in[i];
        __syncthreads();
        out[i] = s[31 - t];
        __syncthreads();
    }
}
