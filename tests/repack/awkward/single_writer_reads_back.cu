// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void single_writer_reads_back(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    if (g != 37) return;
    out[0] = 5;
    unsigned k = out[0];
    out[0] = 9;
    unsigned n = 0;
    for (; out[0] > 6; n++) out[0]--;
    __syncthreads();
    out[1] = k + 10 * n;
}
