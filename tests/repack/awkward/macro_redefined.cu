// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
#define W 1
__device__ unsigned early(unsigned v) {
    __syncthreads();
    return v + W;
}
#undef W
#define W 2
__global__ void macro_redefined(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = early(t) * W;
#undef W
#define W 3
    __syncthreads();
    out[g] = v + W;
}
