// check: --grid 8 --block 16,16 i32:8x256=random:1:100
// time: --grid 16384 --block 16,16 i32:16384x256=random:1:100

enum { NODES = 16 };

// All shortest paths in many small graphs.
__global__ void floyd_warshall(int *graphs) {
    __shared__ int d[NODES][NODES];
    const dim3 t = threadIdx;
    int *cell = &graphs[(blockIdx.x * NODES + t.y) * NODES + t.x];
    d[t.y][t.x] = t.x == t.y ? 0 : *cell;
    for (int k = 0; k < NODES; ++k) {
        __syncthreads();
        const int through = d[t.y][k] + d[k][t.x];
        __syncthreads();
        d[t.y][t.x] = min(d[t.y][t.x], through);
    }
    *cell = d[t.y][t.x];
}
