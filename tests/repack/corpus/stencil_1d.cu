// check: --grid 8 --block 128 i32:1030=random:0:1000 i32:1024=0
// time: --grid 131072 --block 128 i32:16777222=random:0:1000 i32:16777216=0
#define RADIUS 3
#define BLOCK 128

__global__ void stencil_1d(const int *in, int *out) {
    __shared__ int window[BLOCK + 2 * RADIUS];
    int global = threadIdx.x + blockIdx.x * blockDim.x;
    int local = threadIdx.x + RADIUS;
    in += RADIUS; // the input has a halo
    window[local] = in[global];
    if (threadIdx.x < RADIUS) {
        window[local - RADIUS] = in[global - RADIUS];
        window[local + BLOCK] = in[global + BLOCK];
    }
    __syncthreads();
    int result = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++) result += window[local + offset];
    out[global] = result;
}
