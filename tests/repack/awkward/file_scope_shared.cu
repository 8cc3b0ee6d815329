// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__shared__ unsigned everywhere[32];
__device__ unsigned peek(int i) {
    return everywhere[i];
}
__global__ void file_scope_shared(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    everywhere[t] = in[g];
    __syncthreads();
    out[g] = peek(31 - t);
}
