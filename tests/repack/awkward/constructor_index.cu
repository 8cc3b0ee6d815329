// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Where {
    unsigned id;
    __device__ Where() : id(blockIdx.x * blockDim.x + threadIdx.x) {}
};
__global__ void constructor_index(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    Where w;
    s[t] = in[w.id];
    __syncthreads();
    out[w.id] = s[31 - t];
}
