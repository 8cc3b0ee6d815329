// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned twice(unsigned v) {
    return 2 * v;
}
__device__ unsigned thrice(unsigned v) {
    return 3 * v;
}
__global__ void function_pointer_variable(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned (*f)(unsigned) = t & 1 ? twice : thrice;
    unsigned(*rows)[4] = (unsigned(*)[4])(s + (in[g] & 4));
    s[t] = g;
    __syncthreads();
    out[g] = f(rows[1][2]);
}
