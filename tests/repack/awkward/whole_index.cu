// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__device__ unsigned flat(uint3 i, dim3 d) {
    return i.x + d.x * i.y;
}
__global__ void whole_index(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const uint3 &me = threadIdx;
    unsigned g = flat(blockIdx, gridDim) * 32 + flat(me, blockDim);
    s[me.x] = in[g];
    __syncthreads();
    out[g] = s[31 - (threadIdx).x] + ::blockIdx.x;
}
