// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Args {
    unsigned k;
};
__global__ void struct_parameter(unsigned *out, const unsigned *in, Args a) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    a.k += t;
    __syncthreads();
    out[g] = a.k;
}
