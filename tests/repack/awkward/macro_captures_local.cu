// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
#define MINE (v + s[31 - t])
#define QUIT_IF(c)                                                                                 \
    if (c) return
#define NEXT continue
__global__ void macro_captures_local(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    QUIT_IF(blockIdx.x == 3);
    for (int i = 0; i < 3; i++) {
        s[t] = v;
        __syncthreads();
        v = MINE;
        __syncthreads();
        if (i == blockIdx.x) NEXT;
        v++;
    }
    QUIT_IF(v & 1);
    out[g] = v;
}
