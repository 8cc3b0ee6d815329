// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void shuffle_in_block_branch(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    if (blockIdx.x == 5) return;
    for (unsigned i = 0; i < blockIdx.x % 3; i++) {
        v += __shfl_xor_sync(~0u, v, 1 << i);
        __syncthreads();
    }
    unsigned same = __shfl_sync(~0u, v, 3);
    unsigned any = __any_sync(~0u, u);
    __syncthreads();
    out[g] = v + same + any;
}
