// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void aliased_update(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned *again = out;
    unsigned a = out[g] + 1;
    again[g] = a * 3;
    unsigned b = out[g] + 1;
    out[g] -= b - again[g] * 2;
    out[g] *= 2 + u;
    reinterpret_cast<unsigned char *>(out)[4 * g] /= 1.5f;
}
