// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void dangling_else(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = t;
    if (u)
        if (blockIdx.x & 1)
            __syncthreads();
        else
            v += 5;
    else
        v = 0;
    for (int i = 0; i < 2; i++)
        if (blockIdx.x & 2) __syncthreads();
    do __syncthreads();
    while (0);
    out[g] = v;
}
