// check: --grid 8 --block 64 --shared 544 f32:1024=random f32:1024=0 f32:8=0 i32=128
// time: --grid 32768 --block 256 --shared 2112 f32:16777216=random f32:16777216=0 f32:32768=0
// time: i32=512

#define PADDED(i) ((i) + ((i) >> 5)) /* against bank conflicts */
#define TID threadIdx.x

// Blelloch's exclusive scan, two elements to a thread.
__global__ void scan_tree(const float *in, float *out, float *totals, int n) {
    extern __shared__ float tree[];
    int base = blockIdx.x * n, stride = 1;
    int first = TID, second = TID + n / 2;
    tree[PADDED(first)] = in[base + first];
    tree[PADDED(second)] = in[base + second];
    for (int live = n >> 1; live > 0; live >>= 1) { // up
        __syncthreads();
        if (TID < live) {
            int left = stride * (2 * TID + 1) - 1, right = left + stride;
            tree[PADDED(right)] += tree[PADDED(left)];
        }
        stride *= 2;
    }
    if (TID == 0) {
        totals[blockIdx.x] = tree[PADDED(n - 1)];
        tree[PADDED(n - 1)] = 0;
    }
    for (int live = 1; live < n; live *= 2) { // and down
        stride >>= 1;
        __syncthreads();
        if (TID < live) {
            int left = stride * (2 * TID + 1) - 1, right = left + stride;
            float kept = tree[PADDED(left)];
            tree[PADDED(left)] = tree[PADDED(right)];
            tree[PADDED(right)] += kept;
        }
    }
    __syncthreads();
    out[base + first] = tree[PADDED(first)];
    out[base + second] = tree[PADDED(second)];
}
