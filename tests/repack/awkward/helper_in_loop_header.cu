// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned stride() {
    unsigned n = blockDim.x;
    n *= gridDim.x;
    return n / 256;
}
__global__ void helper_in_loop_header(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = 0;
    for (unsigned i = stride(); i < 4 * stride() + t % 3; i += stride()) {
        if (i == 2) continue;
        v += i;
    }
    unsigned k = 0;
    do {
        if (k == 1) continue;
        v *= 3;
    } while ((k += stride()) < 3);
    out[g] = v;
}
