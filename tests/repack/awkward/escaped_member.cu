// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Box {
    unsigned v;
    __device__ unsigned *at() {
        return &v;
    }
    __device__ void add(unsigned k) {
        v += k;
    }
};
__global__ void escaped_member(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    Box b = {1}, c = {2};
    c.add(t);
    unsigned *p = b.at();
    *p = in[g];
    __syncthreads();
    out[g] = *p + c.v;
}
