// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void lambda_capture(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    auto f = [&](unsigned k) { return v += k + threadIdx.x; };
    s[t] = f(1);
    __syncthreads();
    f(s[31 - t]);
    out[g] = v;
}
