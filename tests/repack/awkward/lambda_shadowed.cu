// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void lambda_shadowed(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    auto get = [&] { return v; };
    unsigned k = t;
    auto old = [=] { return k; };
    __syncthreads();
    k++;
    {
        unsigned v = 5 + t;
        __syncthreads();
        out[g] = get() + 3 * v + 7 * old() + k;
    }
}
