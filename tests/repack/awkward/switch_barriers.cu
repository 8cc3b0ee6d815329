// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void switch_barriers(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    for (int i = 0; i < 3; i++) {
        switch ((blockIdx.x + i) % 4) {
        case 0:
            s[t] = v;
            __syncthreads();
            v += s[31 - t];
        case 1:
            __syncthreads();
            v *= 3;
            break;
        case 2: continue;
        default: v++;
        }
        v ^= 9;
    }
    out[g] = v;
}
