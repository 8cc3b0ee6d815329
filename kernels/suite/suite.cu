// The suite (docs/suite.md). It is one translation unit, since nvcc takes seconds to start on each.
#include "dense.cuh"
#include "grids.cuh"
#include "rereading.cuh"
#include "sparse.cuh"
#include "streaming.cuh"

using ctas::entry;
using namespace suite;

CTAS_KERNELS(entry<Triad>("triad"), entry<Reduce>("reduce"), entry<Histogram>("histogram"),
             entry<Nearest>("nearest"), entry<BlackScholes>("blackscholes"),
             entry<Chebyshev>("chebyshev"), entry<Nbody>("nbody"), entry<Matmul>("matmul"),
             entry<Stencil>("stencil"), entry<Transpose>("transpose"), entry<Spmv>("spmv"),
             entry<Pagerank>("pagerank"), entry<Kmeans>("kmeans"), entry<Correlate>("correlate"));
