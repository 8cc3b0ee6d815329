// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void shared_bytes_as_words(unsigned *out, const unsigned *in, unsigned u) {
    const unsigned t = threadIdx.x, g = blockIdx.x * 32 + t;
    extern __shared__ char raw[];
    unsigned *a = (unsigned *)raw, *b = (unsigned *)&raw[64];
    if (t < 16)
        a[t] = in[g];
    else
        b[t - 16] = t;
    __syncthreads();
    out[g] = ((unsigned *)raw)[31 - t] + (b - a);
}
