// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Mine {
    unsigned *p;
    __device__ unsigned &operator*() {
        return p[blockIdx.x * blockDim.x + threadIdx.x];
    }
};
__global__ void operator_index(unsigned *out, const unsigned *in, unsigned u) {
    Mine m{out};
    *m = *m + u;
}
