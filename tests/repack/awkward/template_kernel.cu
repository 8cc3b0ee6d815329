// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
// instance: <unsigned, 32>
template <class T, int W> __global__ void template_kernel(T *out, const T *in, unsigned u) {
    __shared__ T s[W];
    int t = threadIdx.x, g = blockIdx.x * W + t;
    T v = in[g];
    s[t] = v;
    __syncthreads();
    if (W >= 32) {
        v += s[W - 1 - t];
        __syncthreads();
    }
    out[g] = v;
}
template __global__ void template_kernel<unsigned, 32>(unsigned *, const unsigned *, unsigned);
