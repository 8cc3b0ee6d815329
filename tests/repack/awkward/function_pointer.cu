// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned a() {
    return threadIdx.x;
}
__device__ unsigned b() {
    return blockIdx.x;
}
__global__ void function_pointer(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned (*f)() = u & t & 1 ? a : b;
    out[g] = f();
}
