// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
// instance: <Op>
struct Op {
    __device__ unsigned operator()(unsigned v) const {
        return v + threadIdx.x + blockIdx.x;
    }
};
template <class F>
__global__ void template_dependent_call(unsigned *out, const unsigned *in, unsigned u) {
    F f;
    unsigned g = blockIdx.x * blockDim.x + threadIdx.x;
    out[g] = f(in[g]);
}
template __global__ void template_dependent_call<Op>(unsigned *, const unsigned *, unsigned);
