// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void uninitialised_carried(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned last;
    for (int i = 0; i < 3; i++) {
        if (i) out[g] += last;
        last = in[g] + i;
        unsigned z[2] = {};
        z[i & 1] += t;
        __syncthreads();
        out[g] += z[0] + z[1];
    }
}
