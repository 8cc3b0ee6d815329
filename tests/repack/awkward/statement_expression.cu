// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void statement_expression(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = ({
        unsigned w = in[g];
        if (w % 8 == 0) return;
        w + t;
    });
    out[g] = v;
}
