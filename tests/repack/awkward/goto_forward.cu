// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void goto_forward(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    s[t] = v;
    __syncthreads();
    if (v & 1) goto done;
    v += s[31 - t];
done:
    out[g] = v;
}
