// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void lambda_local(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    s[t] = in[g];
    __syncthreads();
    auto f = [=](unsigned k) {
        if (k & 1) return k + threadIdx.x;
        return t + blockIdx.x;
    };
    out[g] = f(s[31 - t]);
}
