// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void parameter_no_barrier(unsigned *out, const unsigned *in, unsigned u) {
    out += blockIdx.x * blockDim.x + threadIdx.x;
    u++;
    while (u > 3) u /= 2;
    *out = u + *in++;
}
