// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void constant_from_block_size(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    switch (blockDim.x) {
    case 32: out[g] = -threadIdx.x >> 1; break;
    default: out[g] = 0;
    }
    out[g] += 1000 / blockDim.x + 77 % gridDim.x + ~blockIdx.x / 3 + (threadIdx.x - 1 < 5) +
              sizeof threadIdx.x + in[threadIdx.x] * blockIdx.x % blockDim.x;
}
