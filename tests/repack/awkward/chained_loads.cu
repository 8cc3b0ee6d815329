// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void chained_loads(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned i = g;
    unsigned a = in[i] + 1;
    i = a & 255;
    unsigned b = in[i] + in[in[i] & 255];
    in++;
    unsigned c = in[i / 2] * 2 + (g > 999 ? in[1ull << 40] : 0);
    out[g] = a + b + c;
}
