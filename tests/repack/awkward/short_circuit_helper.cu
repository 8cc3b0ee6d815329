// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned at(const unsigned *p, size_t i) {
    unsigned v = p[i];
    if (v & 1) return v;
    return v + threadIdx.x + blockIdx.x;
}
__global__ void short_circuit_helper(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = g > 999 && at(in, 1ull << 40);
    v += g < 999 || at(in, 1ull << 40);
    v += g > 999 ? at(in, 1ull << 40) : at(in, g);
    if (v & 1)
        v++;
    else if (at(in, v & 255) & 2)
        v += 5;
    out[g] = v;
}
