// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void shared_declarators(unsigned *out, const unsigned *in, unsigned u) {
    const unsigned t = threadIdx.x, g = blockIdx.x * 32 + t;
    __shared__ unsigned a[32], *p, b;
    __shared__ struct { unsigned x[32]; } box;
    __shared__ union {
        unsigned u;
        float f;
    } both;
    extern __shared__ unsigned m[][4];
    a[t] = box.x[t] = m[t / 4][t % 4] = in[g];
    if (!t) p = a + 1, b = both.u = g;
    __syncthreads();
    out[g] = p[t / 2] + b + box.x[31 - t] + m[t % 4][t % 3] + both.u;
}
