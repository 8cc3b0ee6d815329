// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Grid {
    uint3 threadIdx, blockIdx;
};
__global__ void member_named_like_index(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    Grid m = {{5, 0, 0}, {6, 0, 0}};
    __syncthreads();
    {
        const dim3 blockDim(3), gridDim(4);
        out[g] = m.threadIdx.x + m.blockIdx.x + blockDim.x + gridDim.x;
    }
}
