// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Where {
    __device__ unsigned id() const {
        return blockIdx.x * blockDim.x + threadIdx.x;
    }
};
__global__ void method_index(unsigned *out, const unsigned *in, unsigned u) {
    Where w;
    out[w.id()] = in[w.id()] + 1;
}
