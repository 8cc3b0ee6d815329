// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned table[256];
__global__ void device_variable_counter(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    table[g] = in[g];
    __syncthreads();
    const unsigned a = table[g ^ 1], first = table[blockIdx.x * 32];
    __syncthreads();
    table[g] = 0;
    __syncthreads();
    out[g] = a + first + table[g];
}
