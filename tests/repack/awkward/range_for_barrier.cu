// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void range_for_barrier(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a[3] = {in[g], t, g};
    for (unsigned &v : a) {
        s[t] = v;
        __syncthreads();
        v += s[31 - t];
        __syncthreads();
    }
    out[g] = a[0] + 3 * a[1] + 5 * a[2];
}
