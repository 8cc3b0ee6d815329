// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned &mine(unsigned *p) {
    p += blockIdx.x * blockDim.x;
    return p[threadIdx.x];
}
__device__ void fill(unsigned a[2], uint2 by, unsigned k = 3) {
    by.x += threadIdx.x + blockIdx.x;
    a++;
    *a = by.x + k + sizeof(by);
}
__global__ void helper_returns_reference(unsigned *out, const unsigned *in, unsigned u) {
    unsigned a[2] = {};
    uint2 by = {1, 2};
    fill(a, by);
    mine(out) += a[1] + by.x;
    mine(out)++;
}
