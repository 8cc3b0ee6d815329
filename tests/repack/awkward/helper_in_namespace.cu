// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
namespace lib {
constexpr unsigned W = 31;
__device__ unsigned twice(unsigned v) {
    return 2 * v;
}
__device__ unsigned flip(unsigned v, unsigned *s) {
    s[threadIdx.x] = twice(v);
    __syncthreads();
    return s[W - threadIdx.x];
}
__device__ unsigned me() {
    return W + threadIdx.x;
}
} // namespace lib
__global__ void helper_in_namespace(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    out[g] = lib::flip(in[g], s) + lib::me();
}
