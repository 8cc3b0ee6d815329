// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void two_dynamic_arrays(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    extern __shared__ unsigned a[];
    extern __shared__ unsigned char b[];
    a[t] = in[g];
    __syncthreads();
    out[g] = b[127 - t];
}
