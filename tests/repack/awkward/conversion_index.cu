// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Id {
    __device__ operator unsigned() const {
        return blockIdx.x * blockDim.x + threadIdx.x;
    }
};
__global__ void conversion_index(unsigned *out, const unsigned *in, unsigned u) {
    unsigned g = Id();
    out[g] = in[g] + 1;
}
