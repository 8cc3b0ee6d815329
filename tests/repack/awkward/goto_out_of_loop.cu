// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void goto_out_of_loop(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned v = in[g];
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 2; k++) {
            s[t] = v;
            __syncthreads();
            v += s[31 - t];
            bool stop = s[0] % 5 == 0;
            __syncthreads();
            if (stop) goto done;
        }
    v++;
done:
    out[g] = v;
}
