// check: --grid 8,2 --block 16,16 f32:90x20=random f32:90x20=random f32:90x20=0 i32=90 i32=20 i32=2
// time: --grid 176,176 --block 16,16 f32:2112x2112=random f32:2112x2112=random f32:2112x2112=0
// time: i32=2112 i32=2112 i32=2
#define SIDE 16
#define WITHIN(v, low, high) ((v) >= (low) && (v) <= (high))

// Several steps of heat flow in one launch: the part of the tile that is valid shrinks each step.
__global__ void heat_steps(const float *power, const float *before, float *after, int cols,
                           int rows, int steps) {
    __shared__ float now[SIDE][SIDE], next[SIDE][SIDE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = (SIDE - 2 * steps) * blockIdx.x - steps + tx;
    int y = (SIDE - 2 * steps) * blockIdx.y - steps + ty;
    bool on_chip = WITHIN(x, 0, cols - 1) && WITHIN(y, 0, rows - 1);
    float source = on_chip ? power[y * cols + x] : 0;
    now[ty][tx] = on_chip ? before[y * cols + x] : 0;
    __syncthreads();

    bool computed;
    for (int i = 0; i < steps; i++) {
        computed = on_chip && WITHIN(tx, i + 1, SIDE - i - 2) && WITHIN(ty, i + 1, SIDE - i - 2);
        if (computed) {
            float around = now[ty - 1][tx] + now[ty + 1][tx] + now[ty][tx - 1] + now[ty][tx + 1];
            next[ty][tx] = now[ty][tx] + 0.1f * (around - 4 * now[ty][tx] + source);
        }
        __syncthreads();
        if (i == steps - 1) break;
        if (computed) now[ty][tx] = next[ty][tx];
        __syncthreads();
    }
    if (computed) after[y * cols + x] = next[ty][tx];
}
