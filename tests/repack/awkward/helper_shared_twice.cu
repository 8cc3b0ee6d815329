// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned *store() {
    __shared__ unsigned kept[32];
    return kept;
}
__global__ void helper_shared_twice(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    store()[t] = in[g];
    __syncthreads();
    out[g] = store()[31 - t];
}
