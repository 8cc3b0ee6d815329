// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void reload_after_change(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    s[t] = in[g];
    __syncthreads();
    const unsigned old = s[31 - t], first = s[0];
    const unsigned mine = out[g];
    __syncthreads();
    s[t] = 0;
    out[g] = 1;
    __syncthreads();
    out[g] += old + first + mine;
}
