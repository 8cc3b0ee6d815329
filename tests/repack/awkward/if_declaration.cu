// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void if_declaration(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = t;
    if (unsigned k = blockIdx.x % 3) {
        __syncthreads();
        v += k;
    } else
        v += 9 + k;
    if (unsigned w = in[g]; u > 1) {
        __syncthreads();
        v += w;
    }
    if constexpr (sizeof(v) == 4) {
        __syncthreads();
        v++;
    }
    out[g] = v;
}
