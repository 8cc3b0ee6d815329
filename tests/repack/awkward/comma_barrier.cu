// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void comma_barrier(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    s[t] = in[g], __syncthreads(), out[g] = s[31 - t];
}
