// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Bits {
    unsigned low : 3, rest : 29;
};
__global__ void bit_field_promotes(unsigned *out, const Bits *in, unsigned u) {
    unsigned g = blockIdx.x * blockDim.x + threadIdx.x;
    out[g] = (in[g].low - 4) / 2;
}
