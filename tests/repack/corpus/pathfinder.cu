// check: --grid 8 --block 256 i32:1900x6=random:0:10 i32:1900=random:0:10 i32:1900=0 i32=1900 i32=6
// time: --grid 4096 --block 256 i32:884736x20=random:0:10 i32:884736=random:0:10 i32:884736=0
// time: i32=884736 i32=20
#define WIDTH 256
#define MIN(a, b) ((a) <= (b) ? (a) : (b))

// The cheapest way down a wall, several rows to a launch. Blocks overlap by that many columns.
__global__ void pathfinder(const int *wall, const int *start, int *finish, int cols, int rows) {
    __shared__ int above[WIDTH];
    const int tx = threadIdx.x;
    const int x = (WIDTH - 2 * rows) * (int)blockIdx.x - rows + tx;
    const int left = x > 0 ? tx - 1 : tx, right = x < cols - 1 ? tx + 1 : tx;
    const bool valid = x >= 0 && x < cols;
    int cost = valid ? start[x] : 0;
    bool fresh = false;
    for (int row = 0; row < rows; row++) {
        above[tx] = cost;
        __syncthreads();
        fresh = valid && tx > row && tx < WIDTH - row - 1;
        if (fresh) cost = MIN(MIN(above[left], above[tx]), above[right]) + wall[row * cols + x];
        if (row == rows - 1) break;
        __syncthreads();
    }
    if (fresh) finish[x] = cost;
}
