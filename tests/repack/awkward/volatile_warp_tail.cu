// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void volatile_warp_tail(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    s[t] = in[g];
    __syncthreads();
    if (t < 16) {
        volatile unsigned *v = s;
        v[t] += v[t + 16];
        __syncwarp(0xffff);
        out[g] = v[15 - t];
    }
}
