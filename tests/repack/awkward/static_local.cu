// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void static_local(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    static const unsigned table[4] = {3, 5, 7, 11};
    constexpr int W = 32;
    typedef unsigned word;
    struct Two {
        word a, b;
    };
    enum { ONE = 1 };
    Two x = {table[t % 4], in[g]};
    s[t] = x.b;
    __syncthreads();
    word y[W / 16] = {x.a, s[W - ONE - t]};
    __syncthreads();
    out[g] = y[0] * y[1] + table[1];
}
