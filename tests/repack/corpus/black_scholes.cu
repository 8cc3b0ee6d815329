// check: --grid 8 --block 128 f32:3000=0 f32:3000=0 f32:3000=random:5:30 f32:3000=random:1:100
// check: f32:3000=random:0.25:10 f32=0.02 f32=0.3 i32=3000
// time: --grid 32768 --block 128 f32:4194304=0 f32:4194304=0 f32:4194304=random:5:30
// time: f32:4194304=random:1:100 f32:4194304=random:0.25:10 f32=0.02 f32=0.3 i32=4194304

__device__ float normal_cdf(float d) {
    return 0.5f * erfcf(-d * 0.70710678f);
}

__device__ void price(float &call, float &put, float spot, float strike, float years, float rate,
                      float sigma) {
    float root = sigma * sqrtf(years);
    float d1 = (logf(spot / strike) + (rate + 0.5f * sigma * sigma) * years) / root;
    float discounted = strike * expf(-rate * years);
    call = spot * normal_cdf(d1) - discounted * normal_cdf(d1 - root);
    put = call - spot + discounted;
}

__global__ void black_scholes(float *call, float *put, const float *spot, const float *strike,
                              const float *years, float rate, float sigma, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        price(call[i], put[i], spot[i], strike[i], years[i], rate, sigma);
}
