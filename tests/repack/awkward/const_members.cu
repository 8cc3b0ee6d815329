// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Fixed {
    const unsigned v;
    unsigned &r;
    __device__ Fixed(unsigned v, unsigned &r) : v(v), r(r) {}
};
__global__ void const_members(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    Fixed f(in[g], out[g]);
    const unsigned &tmp = t * 2 + in[0];
    __syncthreads();
    f.r = f.v + tmp;
}
