// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
struct Late {
    unsigned *to, *from;
    __device__ ~Late() {
        *to = *from;
    }
};
__global__ void destructor_store(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    Late l{out + g, s + 31 - t};
    s[t] = in[g];
    __syncthreads();
}
