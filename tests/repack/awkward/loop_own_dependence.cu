// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void loop_own_dependence(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    for (unsigned i = 0; i < 3; i++) {
        out[g] = out[g] * 3 + in[i];
        s[t] = i;
        out[g] += s[t];
    }
    if (t == 5) {
        s[5] = g;
        unsigned k = s[5];
        for (unsigned i = 0; i < s[5] % 3; i++) k += in[i];
        out[g] = k;
    }
}
