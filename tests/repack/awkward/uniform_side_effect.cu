// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void uniform_side_effect(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned n = 0, v = 0;
    while (n++ < 3) {
        v += n * t;
        n += 0;
        __syncthreads();
    }
    unsigned c = u;
    c *= 3;
    v += c++;
    __syncthreads();
    out[g] = v + n + c;
}
