// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned step(unsigned v, bool first) {
    __shared__ unsigned kept[32];
    unsigned old = first ? 0 : kept[31 - threadIdx.x];
    __syncthreads();
    kept[threadIdx.x] = v;
    __syncthreads();
    return old;
}
__global__ void helper_state_between_calls(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    step(in[g], true);
    out[g] = step(1, false);
}
