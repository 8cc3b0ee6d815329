// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void name_clash(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned j = t, i = 1, rep = 2, lane = 3, active = 4, F = 5, copy = 6, t_ = 7, rp_j = 8,
             repack_j = 9, thread_idx = 10, block_idx = 11, k = 12, part = 13, item = 14;
    s[t] = in[g];
    __syncthreads();
    out[g] = s[31 - t] + j + i + rep + lane + active + F + copy + t_ + rp_j + repack_j +
             thread_idx + block_idx + k + part + item;
}
