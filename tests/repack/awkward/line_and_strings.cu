// check: --grid 8 --block 32 --shared 128 u32:256=random u32:256=random u32=7
// clang-format off
__global__ void line_and_strings(unsigned *out, const unsigned *in, unsigned u) { __shared__ unsigned s[32]; const unsigned t = threadIdx.x, g = blockIdx.x * blockDim.x + t; const char *m = "threadIdx.x __syncthreads(); /* "; unsigned v = m[t % 30]; /* __syncthreads(); */ s[t] = v; // return; \
 v = 0;
__syncthreads(); out[g] = s[31 - t] + v + '}' + 1'000; }
