// check: --grid 8,2 --block 128 f32:2000x2=random:0:90 f32:2000=0 i32=2000 f32=30 f32=60
// time: --grid 8192,4 --block 256 f32:8388608x2=random:0:90 f32:8388608=0 i32=8388608 f32=30 f32=60
// time: --tolerance 1e-6

typedef struct {
    float lat, lng;
} Place;

// nvcc may fuse either product with the sum, which moves the last bit.
__global__ void nearest_neighbour(Place *places, float *distances, int count, float lat,
                                  float lng) {
    int id = blockDim.x * (gridDim.x * blockIdx.y + blockIdx.x) + threadIdx.x;
    places += id;
    if (id < count) {
        lat -= places->lat;
        lng -= places->lng;
        distances[id] = sqrtf(lat * lat + lng * lng);
    }
}
