// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
// instance: <unsigned>
template <class T> __device__ void add(T &a, T b) {
    a += b;
}
template <class T> __global__ void template_dependent_ref(T *out, const T *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    T v = 0;
    add(v, in[g]);
    s[t] = v;
    __syncthreads();
    out[g] = v + s[31 - t];
}
template __global__ void template_dependent_ref<unsigned>(unsigned *, const unsigned *, unsigned);
