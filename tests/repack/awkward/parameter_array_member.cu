// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Args {
    unsigned k[1];
};
__global__ void parameter_array_member(unsigned *out, const unsigned *in, Args a) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned *p = a.k;
    p[0] += t;
    __syncthreads();
    a.k[0] *= 3;
    __syncthreads();
    out[g] = a.k[0];
}
