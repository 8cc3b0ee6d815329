// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void switch_continue(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    for (int i = 0; i < 4; i++) {
        __syncthreads();
        switch ((blockIdx.x + i) % 3) {
        case 0: continue;
        case 1: break;
        default: v++;
        }
        v *= 3;
    }
    out[g] = v;
}
