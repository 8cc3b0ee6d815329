// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
template <class T> struct SharedMemory {
    __device__ operator T *() {
        extern __shared__ int raw[];
        return (T *)raw;
    }
};
__global__ void shared_proxy(unsigned *out, const unsigned *in, unsigned u) {
    unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned *d = SharedMemory<unsigned>();
    d[t] = in[g];
    __syncthreads();
    out[g] = d[31 - t];
}
