// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void narrowing_initializers(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned char c = in[g];
    short h(in[g]);
    bool b = in[g] & 6;
    float f = 1 / 2;
    unsigned z{}, e = {t};
    unsigned a[] = {t, g, 3};
    uint2 p{t};
    int2 q[2] = {1, 2, int(t)};
    __syncthreads();
    out[g] = c + h + b + f + z + e + a[t % 3] + p.y + p.x + q[1].x + q[1].y;
}
