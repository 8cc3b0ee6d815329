// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
#include <assert.h>
__global__ void asserts(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    assert(threadIdx.x < 32 && blockDim.x == 32 && gridDim.x == 8);
    unsigned v = in[g];
    __syncthreads();
    assert(v == in[g]);
    static_assert(sizeof s == 128, "size");
    if (v == 3) printf("%u\n", threadIdx.x);
    out[g] = v;
}
