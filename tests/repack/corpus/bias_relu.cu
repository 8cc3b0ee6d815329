// check: --grid 16 --block 64 f32:1000=random:-1:1 f32:50=random:-1:1 i32=1000 i32=50
// time: --grid 262144 --block 64 f32:16777216=random:-1:1 f32:512=random:-1:1
// time: i32=16777216 i32=512

// An element-wise layer, launched with small blocks.
extern "C" __global__ void bias_relu(float *x, const float *bias, int n, int channels) {
    const int i = threadIdx.x + blockDim.x * blockIdx.x;
    if (i >= n) return;
    x[i] = fmaxf(x[i] + bias[i % channels], 0.0f);
}
