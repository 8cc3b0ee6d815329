// What libclang reads in place of the CUDA toolkit's and the system's headers, so that repacking
// is the same on every machine. Only device code has to parse. Types are close enough to analyse
// it; the output is compiled against the real headers.
//
// A function's annotation says what it does. One without any has a side effect and is harmless to
// merging. A function that is not here is refused, which is the safe answer.
// clang-format off
#define CTAS_IS(what) __attribute__((annotate(#what)))
#define CTAS_PURE CTAS_IS(pure)
#define __global__ CTAS_IS(kernel)
#define __device__ CTAS_IS(device)
#define __shared__ CTAS_IS(shared)
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __cluster_dims__(...)
#define __align__(n) __attribute__((aligned(n)))
#define __builtin_align__(n) __align__(n)
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 13
#define CUDART_VERSION 13000
#define CUDA_VERSION 13000
#ifndef __CUDA_ARCH__
#define __CUDA_ARCH__ 900
#endif

#define NULL __null
#define offsetof(type, member) __builtin_offsetof(type, member)
#define CHAR_BIT 8
#define CHAR_MAX 127
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX __INT_MAX__
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX (~0U)
#define LONG_MAX __LONG_MAX__
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX (~0UL)
#define LLONG_MAX __LONG_LONG_MAX__
#define LLONG_MIN (-LLONG_MAX - 1)
#define ULLONG_MAX (~0ULL)
#define UINT8_MAX UCHAR_MAX
#define UINT16_MAX USHRT_MAX
#define INT32_MAX INT_MAX
#define INT32_MIN INT_MIN
#define UINT32_MAX UINT_MAX
#define INT64_MAX LONG_MAX
#define INT64_MIN LONG_MIN
#define UINT64_MAX ULONG_MAX
#define SIZE_MAX ULONG_MAX
#define RAND_MAX INT_MAX
#define FLT_MAX __FLT_MAX__
#define FLT_MIN __FLT_MIN__
#define FLT_EPSILON __FLT_EPSILON__
#define DBL_MAX __DBL_MAX__
#define DBL_MIN __DBL_MIN__
#define DBL_EPSILON __DBL_EPSILON__
constexpr float INFINITY = __builtin_inff(), HUGE_VALF = INFINITY, CUDART_INF_F = INFINITY,
    NAN = __builtin_nanf(""), CUDART_NAN_F = NAN, CUDART_PI_F = 3.14159265f;
constexpr double HUGE_VAL = INFINITY, CUDART_INF = INFINITY, CUDART_PI = 3.141592653589793;
#define M_PI 3.141592653589793
#define M_PI_2 (M_PI / 2)
#define M_PI_4 (M_PI / 4)
#define M_1_PI (1 / M_PI)
#define M_2_PI (2 / M_PI)
#define M_E 2.718281828459045
#define M_LN2 0.6931471805599453
#define M_LOG2E (1 / M_LN2)
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 (1 / M_SQRT2)

typedef unsigned char uint8_t, u_char;
typedef unsigned short uint16_t, ushort;
typedef unsigned uint32_t, uint, u_int, u_int32_t;
typedef unsigned long uint64_t, ulong, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t, ssize_t, clock_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct _IO_FILE FILE;
typedef enum cudaError { cudaSuccess } cudaError_t;

#define CTAS_VECTORS(name, T) \
    struct name##1 { T x; }; \
    struct alignas(2 * sizeof(T)) name##2 { T x, y; }; \
    struct name##3 { T x, y, z; }; \
    struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; }; \
    CTAS_PURE name##1 make_##name##1(T); \
    CTAS_PURE name##2 make_##name##2(T, T); \
    CTAS_PURE name##3 make_##name##3(T, T, T); \
    CTAS_PURE name##4 make_##name##4(T, T, T, T);
CTAS_VECTORS(char, signed char) CTAS_VECTORS(uchar, unsigned char) CTAS_VECTORS(short, short)
CTAS_VECTORS(ushort, unsigned short) CTAS_VECTORS(int, int) CTAS_VECTORS(uint, unsigned)
CTAS_VECTORS(long, long) CTAS_VECTORS(ulong, unsigned long) CTAS_VECTORS(longlong, long long)
CTAS_VECTORS(ulonglong, unsigned long long) CTAS_VECTORS(float, float) CTAS_VECTORS(double, double)
struct dim3 {
    unsigned x, y, z;
    CTAS_PURE dim3(unsigned = 1, unsigned = 1, unsigned = 1);
    CTAS_PURE dim3(uint3);
    CTAS_PURE operator uint3() const;
};
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
const int warpSize = 32;

// Stand-ins that the passes write: the number of the copy, and the condition of an #if.
extern const unsigned ctas_copy, ctas_shared_bytes;
extern const bool ctas_branch;

CTAS_IS(barrier) void __syncthreads();
CTAS_IS(vote) int __syncthreads_count(int), CTAS_IS(vote) __syncthreads_and(int),
    CTAS_IS(vote) __syncthreads_or(int);
void __threadfence(), __threadfence_block(), __threadfence_system(), __trap(), __brkpt();
void __nanosleep(unsigned), assert(bool), free(void *);
void *malloc(size_t), *memcpy(void *, const void *, size_t), *memset(void *, int, size_t);
int printf(const char *, ...);
clock_t clock();
long long clock64();

// Templates, so that a user's own overload wins. `ctas_as` keeps an argument out of deduction.
template <class T> struct ctas_same { typedef T type; };
template <class T> using ctas_as = typename ctas_same<T>::type;
#define CTAS_WARP CTAS_IS(warp)
#define CTAS_SHUFFLE(name) \
    template <class T> CTAS_WARP T name##_sync(unsigned, T, int, int = 32); \
    template <class T> CTAS_IS(lockstep) T name(T, int, int = 32);
CTAS_SHUFFLE(__shfl) CTAS_SHUFFLE(__shfl_up) CTAS_SHUFFLE(__shfl_down) CTAS_SHUFFLE(__shfl_xor)
#define CTAS_VOTE(T, name) CTAS_WARP T name##_sync(unsigned, int); CTAS_IS(lockstep) T name(int);
CTAS_VOTE(unsigned, __ballot) CTAS_VOTE(int, __any) CTAS_VOTE(int, __all) CTAS_VOTE(int, __uni)
#define CTAS_REDUCE(name) template <class T> CTAS_WARP T __reduce_##name##_sync(unsigned, T);
CTAS_REDUCE(add) CTAS_REDUCE(min) CTAS_REDUCE(max) CTAS_REDUCE(and) CTAS_REDUCE(or) CTAS_REDUCE(xor)
template <class T> CTAS_WARP unsigned __match_any_sync(unsigned, T);
template <class T> CTAS_WARP unsigned __match_all_sync(unsigned, T, int *);
CTAS_WARP void __syncwarp(unsigned = ~0U);
CTAS_IS(lockstep) unsigned __activemask();

#define CTAS_ATOMIC(name, ...) \
    template <class T> CTAS_IS(atomic) T name(T *, __VA_ARGS__); \
    template <class T> CTAS_IS(atomic) T name##_block(T *, __VA_ARGS__); \
    template <class T> CTAS_IS(atomic) T name##_system(T *, __VA_ARGS__);
#define CTAS_ATOMICS(a, b) CTAS_ATOMIC(a, ctas_as<T>) CTAS_ATOMIC(b, ctas_as<T>)
CTAS_ATOMICS(atomicAdd, atomicSub) CTAS_ATOMICS(atomicMin, atomicMax)
CTAS_ATOMICS(atomicInc, atomicDec) CTAS_ATOMICS(atomicAnd, atomicOr)
CTAS_ATOMICS(atomicXor, atomicExch) CTAS_ATOMIC(atomicCAS, ctas_as<T>, ctas_as<T>)
#define CTAS_LOAD(name) template <class T> CTAS_IS(load) T name(const T *);
CTAS_LOAD(__ldg) CTAS_LOAD(__ldca) CTAS_LOAD(__ldcs) CTAS_LOAD(__ldlu)
template <class T> CTAS_IS(atomic) T __ldcg(const T *);
template <class T> CTAS_IS(atomic) T __ldcv(const T *);
#define CTAS_STORE(name) template <class T> void name(T *, ctas_as<T>);
CTAS_STORE(__stcg) CTAS_STORE(__stcs) CTAS_STORE(__stwb) CTAS_STORE(__stwt)
#define CTAS_FETCH(name) template <class T> T name(unsigned long long, ...);
CTAS_FETCH(tex1Dfetch) CTAS_FETCH(tex1D) CTAS_FETCH(tex2D) CTAS_FETCH(tex3D) CTAS_FETCH(tex2DLod)
CTAS_FETCH(tex2DLayered) CTAS_FETCH(texCubemap) CTAS_FETCH(surf1Dread) CTAS_FETCH(surf2Dread)
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };
template <class T> void surf1Dwrite(T, cudaSurfaceObject_t, ...);
template <class T> void surf2Dwrite(T, cudaSurfaceObject_t, ...);

// Applies `declare` to each of up to eight names.
#define CTAS_EACH(declare, ...) CTAS_EIGHT(declare, __VA_ARGS__, ctas_, ctas_, ctas_, ctas_, ctas_, ctas_, ctas_,)
#define CTAS_EIGHT(d, a, b, c, e, f, g, h, i, ...) d(a) d(b) d(c) d(e) d(f) d(g) d(h) d(i)
template <class T> struct ctas_real_of { typedef double type; };
template <> struct ctas_real_of<float> { typedef float type; };
template <class T> using ctas_real = typename ctas_real_of<T>::type;
#define CTAS_MATH1(name) template <class T> CTAS_PURE ctas_real<T> name(T); CTAS_PURE float name##f(float);
#define CTAS_MATH2(name) \
    template <class T, class U> CTAS_PURE ctas_real<decltype(T() + U())> name(T, U); \
    CTAS_PURE float name##f(float, float);
CTAS_EACH(CTAS_MATH1, sqrt, rsqrt, cbrt, rcbrt, exp, exp2, exp10, expm1)
CTAS_EACH(CTAS_MATH1, log, log2, log10, log1p, logb, sin, cos, tan)
CTAS_EACH(CTAS_MATH1, asin, acos, atan, sinh, cosh, tanh, asinh, acosh)
CTAS_EACH(CTAS_MATH1, atanh, sinpi, cospi, erf, erfc, erfinv, erfcinv, normcdf)
CTAS_EACH(CTAS_MATH1, normcdfinv, lgamma, tgamma, fabs, floor, ceil, trunc, round)
CTAS_EACH(CTAS_MATH1, rint, nearbyint, __exp, __exp10, __log, __log2, __log10, __saturate)
CTAS_EACH(CTAS_MATH1, __sin, __cos, __tan, __tanh, erfcx)
CTAS_EACH(CTAS_MATH2, pow, fmin, fmax, fmod, atan2, hypot, copysign, fdim)
CTAS_EACH(CTAS_MATH2, remainder, nextafter, ldexp, scalbn, fdivide, __fdivide, __pow, rhypot)
template <class T, class U, class V> CTAS_PURE decltype(T() + U() + V()) fma(T, U, V);
CTAS_PURE float fmaf(float, float, float);
#define CTAS_TEST(name) template <class T> CTAS_PURE bool name(T);
CTAS_TEST(isnan) CTAS_TEST(isinf) CTAS_TEST(isfinite) CTAS_TEST(signbit)
CTAS_TEST(__isnanf) CTAS_TEST(__isinff)
void sincos(double, double *, double *), sincosf(float, float *, float *),
    __sincosf(float, float *, float *), sincospif(float, float *, float *);
float frexpf(float, int *), modff(float, float *);
double frexp(double, int *), modf(double, double *);
// Users write their own min, max and abs, as functions and as templates. Both win over these.
#define CTAS_EXTREMES(T, U, R) \
    template <class = void> CTAS_PURE R min(T, U, ...); template <class = void> CTAS_PURE R max(T, U, ...);
#define CTAS_SIGNS(T) CTAS_EXTREMES(T, T, T) CTAS_EXTREMES(unsigned T, unsigned T, unsigned T) \
    CTAS_EXTREMES(T, unsigned T, unsigned T) CTAS_EXTREMES(unsigned T, T, unsigned T) \
    template <class = void> CTAS_PURE T abs(T, ...);
CTAS_SIGNS(int) CTAS_SIGNS(long) CTAS_SIGNS(long long)
CTAS_EXTREMES(float, float, float) CTAS_EXTREMES(double, double, double)
CTAS_EXTREMES(float, double, double) CTAS_EXTREMES(double, float, double)
template <class = void> CTAS_PURE float abs(float, ...);
template <class = void> CTAS_PURE double abs(double, ...);

// Conversions and bit tricks, by their result.
#define CTAS_GIVES(T, name) template <class... A> CTAS_PURE T name(A...);
#define CTAS_ROUNDS(T, name) CTAS_GIVES(T, name##_rn) CTAS_GIVES(T, name##_rz) \
    CTAS_GIVES(T, name##_ru) CTAS_GIVES(T, name##_rd)
CTAS_GIVES(int, __mul24) CTAS_GIVES(int, __mulhi) CTAS_GIVES(int, __popc) CTAS_GIVES(int, __popcll)
CTAS_GIVES(int, __clz) CTAS_GIVES(int, __clzll) CTAS_GIVES(int, __ffs) CTAS_GIVES(int, __ffsll)
CTAS_GIVES(int, __float_as_int) CTAS_GIVES(int, __double2hiint) CTAS_GIVES(int, __double2loint)
CTAS_GIVES(int, __dp4a) CTAS_GIVES(int, ilogbf) CTAS_GIVES(unsigned, __umul24)
CTAS_GIVES(unsigned, __umulhi) CTAS_GIVES(unsigned, __brev) CTAS_GIVES(unsigned, __byte_perm)
CTAS_GIVES(unsigned, __sad) CTAS_GIVES(unsigned, __usad) CTAS_GIVES(unsigned, __float_as_uint)
CTAS_GIVES(unsigned, __funnelshift_l) CTAS_GIVES(unsigned, __funnelshift_r)
CTAS_GIVES(unsigned, umin) CTAS_GIVES(unsigned, umax) CTAS_GIVES(long, labs)
CTAS_GIVES(long, lrintf) CTAS_GIVES(long, lroundf) CTAS_GIVES(long, lrint) CTAS_GIVES(long, lround)
CTAS_GIVES(long long, llabs) CTAS_GIVES(long long, llrintf) CTAS_GIVES(long long, __mul64hi)
CTAS_GIVES(long long, __double_as_longlong) CTAS_GIVES(unsigned long long, __umul64hi)
CTAS_GIVES(unsigned long long, __brevll) CTAS_GIVES(float, __int_as_float)
CTAS_GIVES(float, __uint_as_float) CTAS_GIVES(float, __frsqrt_rn) CTAS_GIVES(float, norm3df)
CTAS_GIVES(double, __longlong_as_double) CTAS_GIVES(double, __hiloint2double)
CTAS_ROUNDS(float, __fadd) CTAS_ROUNDS(float, __fsub) CTAS_ROUNDS(float, __fmul)
CTAS_ROUNDS(float, __fdiv) CTAS_ROUNDS(float, __fmaf) CTAS_ROUNDS(float, __frcp)
CTAS_ROUNDS(float, __fsqrt) CTAS_ROUNDS(float, __int2float) CTAS_ROUNDS(float, __uint2float)
CTAS_ROUNDS(float, __double2float) CTAS_ROUNDS(double, __dadd) CTAS_ROUNDS(double, __dsub)
CTAS_ROUNDS(double, __dmul) CTAS_ROUNDS(double, __ddiv) CTAS_ROUNDS(double, __fma)
CTAS_ROUNDS(double, __dsqrt) CTAS_ROUNDS(double, __int2double) CTAS_ROUNDS(int, __float2int)
CTAS_ROUNDS(int, __double2int) CTAS_ROUNDS(unsigned, __float2uint) CTAS_ROUNDS(long long, __float2ll)

#define CTAS_SMALL_FLOAT(T) \
    struct T { \
        unsigned short bits; T() = default; CTAS_PURE T(double); CTAS_PURE operator float() const; \
        T &operator+=(T), &operator-=(T), &operator*=(T), &operator/=(T); \
    };
CTAS_SMALL_FLOAT(__half) CTAS_SMALL_FLOAT(__nv_bfloat16)
struct alignas(4) __half2 { __half x, y; };
typedef __half half;
typedef __half2 half2;
typedef __nv_bfloat16 nv_bfloat16;
CTAS_GIVES(half, __float2half) CTAS_ROUNDS(half, __float2half) CTAS_GIVES(float, __half2float)
CTAS_GIVES(nv_bfloat16, __float2bfloat16) CTAS_GIVES(float, __bfloat162float)
CTAS_GIVES(half2, __floats2half2_rn) CTAS_GIVES(half2, __float2half2_rn)
CTAS_GIVES(float2, __half22float2) CTAS_GIVES(float, __low2float) CTAS_GIVES(float, __high2float)
#define CTAS_LIKE_FIRST(name) template <class T, class... A> CTAS_PURE T name(T, A...);
CTAS_EACH(CTAS_LIKE_FIRST, __hadd, __hsub, __hmul, __hdiv, __hfma, __hmax, __hmin, __hneg)
CTAS_EACH(CTAS_LIKE_FIRST, __hadd2, __hsub2, __hmul2, __hfma2, hexp, hsqrt, cuConj, cuConjf)
CTAS_EACH(CTAS_LIKE_FIRST, cuCadd, cuCsub, cuCmul, cuCdiv, cuCaddf, cuCsubf, cuCmulf, cuCdivf)
typedef float2 cuComplex, cuFloatComplex, cufftComplex;
typedef double2 cuDoubleComplex, cufftDoubleComplex;
CTAS_GIVES(float2, make_cuComplex) CTAS_GIVES(float2, make_cuFloatComplex)
CTAS_GIVES(double2, make_cuDoubleComplex) CTAS_GIVES(float, cuCrealf) CTAS_GIVES(float, cuCimagf)
CTAS_GIVES(float, cuCabsf) CTAS_GIVES(double, cuCreal) CTAS_GIVES(double, cuCimag)

typedef struct curandStateXORWOW { unsigned words[12]; } curandState, curandState_t;
typedef struct curandStatePhilox4_32_10 { unsigned words[16]; } curandStatePhilox4_32_10_t;
void curand_init(unsigned long long, unsigned long long, unsigned long long, void *);
unsigned curand(void *);
float curand_uniform(void *), curand_normal(void *);
double curand_uniform_double(void *), curand_normal_double(void *);

namespace std {
using ::size_t, ::ptrdiff_t, ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t,
    ::uint32_t, ::uint64_t, ::uintptr_t, ::sqrt, ::exp, ::log, ::log2, ::sin, ::cos, ::tan, ::tanh,
    ::atan2, ::pow, ::fabs, ::abs, ::floor, ::ceil, ::round, ::fmin, ::fmax, ::fma, ::fmod, ::erf,
    ::min, ::max, ::isnan, ::isinf, ::isfinite, ::printf, ::memcpy;
template <class T> struct numeric_limits {
    CTAS_PURE static constexpr T min() { return T(); }
    CTAS_PURE static constexpr T max() { return T(); }
    CTAS_PURE static constexpr T lowest() { return T(); }
    CTAS_PURE static constexpr T epsilon() { return T(); }
    CTAS_PURE static constexpr T infinity() { return T(); }
};
template <class T, class U> struct is_same { static constexpr bool value = __is_same(T, U); };
template <class T, class U> constexpr bool is_same_v = __is_same(T, U);
}

namespace cooperative_groups {
#define CTAS_QUERY CTAS_IS(query)
#define CTAS_GROUP CTAS_IS(group)
struct thread_group {
    CTAS_GROUP void sync() const;
    CTAS_GROUP unsigned size() const, CTAS_GROUP thread_rank() const;
};
struct thread_block : thread_group {
    thread_block() = delete;
    CTAS_IS(barrier) static void sync();
    CTAS_QUERY static unsigned size(), CTAS_QUERY num_threads(), CTAS_QUERY thread_rank();
    CTAS_QUERY static dim3 group_index(), CTAS_QUERY thread_index(), CTAS_QUERY group_dim(),
        CTAS_QUERY dim_threads();
};
struct grid_group {
    CTAS_GROUP void sync() const;
    CTAS_GROUP unsigned long long size() const, CTAS_GROUP thread_rank() const;
};
template <unsigned Size, class Parent = void> struct thread_block_tile : thread_group {
    thread_block_tile() = delete;
    CTAS_WARP void sync() const;
    CTAS_PURE static constexpr unsigned size() { return Size; }
    CTAS_PURE static constexpr unsigned num_threads() { return Size; }
    CTAS_IS(tile) unsigned thread_rank() const, CTAS_IS(tile) meta_group_rank() const,
        CTAS_IS(tile) meta_group_size() const;
    template <class T> CTAS_WARP T shfl(T, int) const;
    template <class T> CTAS_WARP T shfl_up(T, int) const;
    template <class T> CTAS_WARP T shfl_down(T, int) const;
    template <class T> CTAS_WARP T shfl_xor(T, int) const;
    CTAS_WARP unsigned ballot(int) const, CTAS_WARP any(int) const, CTAS_WARP all(int) const;
};
CTAS_PURE thread_block this_thread_block();
CTAS_GROUP grid_group this_grid();
CTAS_IS(lockstep) thread_group coalesced_threads();
CTAS_GROUP thread_group tiled_partition(const thread_group &, unsigned);
template <unsigned Size> CTAS_IS(tile) thread_block_tile<Size> tiled_partition(const thread_block &);
CTAS_IS(barrier) void sync(const thread_block &);
CTAS_GROUP void sync(const thread_group &), CTAS_GROUP sync(const grid_group &);
template <unsigned Size> CTAS_WARP void sync(const thread_block_tile<Size> &);
template <class T> struct plus {};
template <class T> struct less {};
template <class T> struct greater {};
template <unsigned Size, class T, class Op> CTAS_WARP T reduce(const thread_block_tile<Size> &, T, Op);
}
