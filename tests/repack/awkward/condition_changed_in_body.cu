// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void condition_changed_in_body(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    __shared__ unsigned flag;
    if (t == 0) flag = blockIdx.x & 1;
    __syncthreads();
    unsigned v = t;
    if (flag) {
        __syncthreads();
        if (t == 0) flag = 0;
        __syncthreads();
        v += 100;
    } else {
        v += 7;
        __syncthreads();
    }
    out[g] = v;
}
