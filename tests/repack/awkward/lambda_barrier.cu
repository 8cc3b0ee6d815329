// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void lambda_barrier(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    auto swap = [&](unsigned v) {
        __syncthreads();
        s[t] = v;
        __syncthreads();
        return s[31 - t];
    };
    out[g] = swap(swap(in[g]) + t);
}
