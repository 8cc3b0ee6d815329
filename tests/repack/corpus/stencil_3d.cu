// check: --grid 8,1 --block 32,8 f32:256x8x5=random f32:256x8x5=0 i32=256 i32=8 i32=5
// time: --grid 16,64 --block 32,8 f32:512x512x64=random f32:512x512x64=0 i32=512 i32=512 i32=64
#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

// Marches along z with three planes in registers and the middle one in shared memory.
__global__ void stencil_3d(const float *in, float *out, int nx, int ny, int nz) {
    __shared__ float plane[8][32];
    const int tx = threadIdx.x, ty = threadIdx.y;
    const int x = blockIdx.x * blockDim.x + tx, y = blockIdx.y * blockDim.y + ty;
    const bool inside = x > 0 && y > 0 && x < nx - 1 && y < ny - 1;
    float column[3] = {0, in[AT(x, y, 0)], in[AT(x, y, 1)]};
    for (int z = 1; z < nz - 1; z++) {
        column[0] = column[1];
        column[1] = column[2];
        column[2] = in[AT(x, y, z + 1)];
        __syncthreads();
        plane[ty][tx] = column[1];
        __syncthreads();
        if (!inside) continue;
        float west = tx > 0 ? plane[ty][tx - 1] : in[AT(x - 1, y, z)];
        float east = tx < blockDim.x - 1 ? plane[ty][tx + 1] : in[AT(x + 1, y, z)];
        float north = ty > 0 ? plane[ty - 1][tx] : in[AT(x, y - 1, z)];
        float south = ty < blockDim.y - 1 ? plane[ty + 1][tx] : in[AT(x, y + 1, z)];
        out[AT(x, y, z)] = west + east + north + south + column[0] + column[2] - 6 * column[1];
    }
}
