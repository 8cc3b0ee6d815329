// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
// clang-format off
#define DIM(a) thread##a.x
#define DECLARE(n) unsigned v##n = in[g] + n;
#define BEGIN {
#define END }
__global__ void macro_paste(unsigned *out, const unsigned *in, unsigned u) { __shared__ unsigned s[32]; const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t; DECLARE(1) DECLARE(2) if (u) BEGIN s[DIM(Idx)] = v1; __syncthreads(); END out[g] = v1 * v2 + s[31 - DIM(Idx)]; }
