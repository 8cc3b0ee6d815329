// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void auto_reference(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    auto &r = v;
    auto &&w = out[g];
    auto copy = v;
    auto *p = &copy;
    const auto h = 0.5f * t;
    __syncthreads();
    r++;
    *p += 2;
    __syncthreads();
    w = v + 3 * copy + h;
}
