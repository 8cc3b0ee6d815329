// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned id() {
    unsigned v = blockIdx.x * blockDim.x;
    if (v > 999) return 0;
    return v + threadIdx.x;
}
__global__ void declarators_with_calls(unsigned *out, const unsigned *in, unsigned u) {
    unsigned g = id(), v = in[g], w = id() + v;
    __syncthreads();
    out[g] = w;
}
