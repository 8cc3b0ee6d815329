// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void return_then_barrier(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    if (g >= 200) return;
    s[t] = in[g];
    __syncthreads();
    out[g] = s[t / 2] + __syncthreads_count(t & 1);
}
