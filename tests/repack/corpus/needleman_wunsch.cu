// check: --grid 8 --block 32 u8:8x32=random:0:4 u8:8x32=random:0:4 i32:8=0 i32=2
// time: --grid 65536 --block 32 u8:65536x32=random:0:4 u8:65536x32=random:0:4 i32:65536=0 i32=2
#define LENGTH 32

__device__ __host__ int max3(int a, int b, int c) {
    if (a < b) a = b;
    if (a < c) return c;
    return a;
}

// Aligns one pair of reads in each block, a diagonal at a time.
__global__ void needleman_wunsch(const char *first, const char *second, int *scores, int gap) {
    __shared__ int table[LENGTH + 1][LENGTH + 2];
    __shared__ char other[LENGTH];
    int tx = threadIdx.x, bx = blockIdx.x;
    char letter = first[bx * LENGTH + tx];
    other[tx] = second[bx * LENGTH + tx];
    if (tx == 0) table[0][0] = 0;
    table[tx + 1][0] = table[0][tx + 1] = -gap * (tx + 1);
    __syncthreads();

    for (int diagonal = 0; diagonal < 2 * LENGTH - 1; diagonal++) {
        int i = tx + 1, j = diagonal - tx + 1;
        if (j >= 1 && j <= LENGTH)
            table[i][j] = max3(table[i - 1][j - 1] + (letter == other[j - 1] ? 3 : -1),
                               table[i][j - 1] - gap, table[i - 1][j] - gap);
        __syncthreads();
    }
    if (tx == 0) scores[bx] = table[LENGTH][LENGTH];
}
