// check: --grid 8 --block 16 --shared 256 f32:128x4=random f32:128x4=0 i32=128
// time: --grid 128 --block 256 --shared 4096 f32:32768x4=random f32:32768x4=0 i32=32768

static const float softening = 1e-4f;

__device__ float3 attract(float4 self, float4 other, float3 a) {
    float3 r = {other.x - self.x, other.y - self.y, other.z - self.z};
    float inverse = rsqrtf(r.x * r.x + r.y * r.y + r.z * r.z + softening);
    float s = other.w * inverse * inverse * inverse;
    a.x += r.x * s;
    a.y += r.y * s;
    a.z += r.z * s;
    return a;
}

__device__ float3 attract_tile(float4 self, float3 a) {
    extern __shared__ float4 tile[];
#pragma unroll 8
    for (int i = 0; i < blockDim.x; i++) a = attract(self, tile[i], a);
    return a;
}

__global__ void nbody(const float4 *bodies, float4 *accelerations, int n) {
    extern __shared__ float4 tile[];
    const int id = blockIdx.x * blockDim.x + threadIdx.x;
    const float4 self = bodies[id];
    float3 a = {0.0f, 0.0f, 0.0f};
    for (int first = 0; first < n; first += blockDim.x) {
        tile[threadIdx.x] = bodies[first + threadIdx.x];
        __syncthreads();
        a = attract_tile(self, a);
        __syncthreads();
    }
    accelerations[id] = make_float4(a.x, a.y, a.z, 0.0f);
}
