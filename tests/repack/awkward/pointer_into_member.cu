// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void pointer_into_member(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    uint2 a = {1, 2};
    const unsigned *p = in;
    if (u) p = &a.x;
    in = p;
    unsigned v = out[g] + 1;
    a.x = v;
    unsigned w = in[0] + 1;
    out[g] = w;
}
