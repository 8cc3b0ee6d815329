// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void barrier_in_and(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    if ((blockIdx.x & 1) && __syncthreads_or(v % 64 == 0)) v = 1;
    out[g] = v + (blockIdx.x & 2 ? __syncthreads_count(v & 1) : 3);
}
