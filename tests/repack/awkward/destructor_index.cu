// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Late {
    unsigned *to;
    __device__ ~Late() {
        to[blockIdx.x * blockDim.x + threadIdx.x] = 5;
    }
};
__global__ void destructor_index(unsigned *out, const unsigned *in, unsigned u) {
    Late l{out};
}
