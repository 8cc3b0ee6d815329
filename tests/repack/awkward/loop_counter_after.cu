// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void loop_counter_after(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned i, v = 0;
    for (i = 0; i < 8; i++) {
        v += in[(g + i) & 255];
        if (v % 4 == 0) break;
    }
    out[g] = i;
    unsigned k = 0;
    for (; k < 5; k++) {
        if (in[g] >> k & 1) k++;
        out[g] += in[k];
    }
    out[g] += k;
}
