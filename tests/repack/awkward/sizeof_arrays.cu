// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
__global__ void sizeof_arrays(unsigned *out, const unsigned *in, unsigned u) {
    __shared__ unsigned s[32];
    const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t;
    unsigned a[5] = {t, 1, 2};
    char text[] = "abc";
    unsigned m[2][3] = {{t, 2, 3}, {g}};
    __syncthreads();
    decltype(a) b = {g};
    out[g] = sizeof a + 100 * sizeof(s) + a[t % 5] + text[t % 4] + sizeof m[0] + m[t & 1][0] +
             b[0] + sizeof(text);
}
