// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void dead_threads_vote(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = 1;
    if (t % 3 == blockIdx.x % 3) return;
    unsigned a = __syncthreads_and(t % 3 != blockIdx.x % 3);
    if (t > 4) return;
    out[g] = a + 2 * __syncthreads_count(1);
}
