// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
#define j 3
#define active 4
#define shared_bytes 5
__global__ void macros_named_like_ours(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    extern __shared__ unsigned d[];
    unsigned v = in[g];
    d[t] = v;
    if (blockIdx.x == 1) return;
    __syncthreads();
    out[g] = v + j + active + shared_bytes + d[31 - t];
}
