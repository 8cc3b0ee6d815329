// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned f(unsigned v) {
    return v + threadIdx.x;
}
__device__ unsigned f(float v) {
    return v + blockIdx.x;
}
template <class T> __device__ unsigned h(T v) {
    return f(v);
}
template <> __device__ unsigned h<int>(int v) {
    return v * blockDim.x;
}
__global__ void helper_overloads(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = h(t) + 100 * h(2.0f) + 1000 * h(1);
}
