// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void preprocessor_arms(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
    v += threadIdx.x;
#else
    v += threadIdx.x;
#endif
    __syncthreads();
#ifdef DEBUG
    printf("%d", v);
#endif
    out[g] = v;
}
