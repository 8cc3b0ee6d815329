// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void atomic_ticket(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    __shared__ unsigned n;
    if (t == 0) n = 0;
    __syncthreads();
    unsigned k = atomicAdd(&n, 1);
    __syncthreads();
    s[k] = k + blockIdx.x;
    __syncthreads();
    out[g] = s[t] + n;
}
