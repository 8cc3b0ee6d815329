// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void __launch_bounds__(32, 2)
    attributes(unsigned *__restrict__ out, const unsigned *const __restrict__ in, const unsigned) {
    unsigned t = threadIdx.x, g = blockIdx.x * 32 + t;
    __shared__ __align__(16) volatile unsigned s[32], one;
    alignas(16) unsigned a[4] = {t, g};
    volatile int z = t;
    [[maybe_unused]] int y(3), x{int(t)};
    s[t] = in[g];
    if (!t) one = g;
    __syncthreads();
    out[g] = s[31 - t] + reinterpret_cast<uint4 *>(a)->y + z + one + x + y;
}
