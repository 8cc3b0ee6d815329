// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ void inner(unsigned &v, unsigned *s) {
    s[threadIdx.x] = v;
    __syncthreads();
    v += s[31 - threadIdx.x];
    __syncthreads();
}
__device__ void outer(unsigned (&a)[2], unsigned *s) {
    for (int t = 0; t < 2; t++) {
        if (t == (blockIdx.x & 1)) continue;
        inner(a[t], s);
    }
}
__global__ void helper_nested_refs(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a[2] = {in[g], t};
    int i = 0;
    outer(a, s);
    inner(a[i++], s);
    out[g] = a[0] * 3 + a[1] + i;
}
