// check: --grid 8 --block 64 --shared 512 i32:512=random:0:100 i32:512=0
// time: --grid 65536 --block 256 --shared 2048 i32:16777216=random:0:100 i32:16777216=0

// Hillis and Steele's inclusive scan of each block, between two buffers.
__global__ void scan_doubling(const int *in, int *out) {
    extern __shared__ int buffers[];
    const int t = threadIdx.x, n = blockDim.x;
    int *from = buffers, *to = buffers + n;
    in += blockIdx.x * n;
    out += blockIdx.x * n;
    from[t] = in[t];
    __syncthreads();
    for (int offset = 1; offset < n; offset *= 2) {
        to[t] = t >= offset ? from[t] + from[t - offset] : from[t];
        __syncthreads();
        int *swap = from;
        from = to;
        to = swap;
    }
    out[t] = from[t];
}
