// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned id(unsigned t = threadIdx.x, unsigned b = blockIdx.x) {
    return b * 32 + t;
}
__global__ void default_argument(unsigned *out, const unsigned *in, unsigned u) {
    out[id()] = in[id()] + 1;
}
