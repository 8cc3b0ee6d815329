// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned done;
__global__ void last_block(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    __shared__ bool last;
    out[g] = in[g];
    __threadfence();
    __syncthreads();
    if (t == 0) last = atomicInc(&done, gridDim.x - 1) == gridDim.x - 1;
    __syncthreads();
    if (last) {
        s[t] = out[t * 8];
        __syncthreads();
        out[t] = s[31 - t];
    }
}
