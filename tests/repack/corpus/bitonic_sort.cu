// check: --grid 8 --block 64 --shared 256 i32:512=random
// time: --grid 8192 --block 512 --shared 2048 i32:4194304=random

template <typename T> __device__ inline void exchange(T &a, T &b) {
    T kept = a;
    a = b;
    b = kept;
}

extern __shared__ int keys[];

// Sorts each block's keys.
__global__ void bitonic_sort(int *values) {
    const unsigned tid = threadIdx.x;
    values += blockIdx.x * blockDim.x;
    keys[tid] = values[tid];
    __syncthreads();
    for (unsigned k = 2; k <= blockDim.x; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            unsigned partner = tid ^ j;
            if (partner > tid) {
                if ((tid & k) == 0) {
                    if (keys[tid] > keys[partner]) exchange(keys[tid], keys[partner]);
                } else {
                    if (keys[tid] < keys[partner]) exchange(keys[tid], keys[partner]);
                }
            }
            __syncthreads();
        }
    values[tid] = keys[tid];
}
