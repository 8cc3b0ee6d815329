// CUDA's vector types and common mathematics, for device.h. The fast forms are exact here.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define EMULATOR_VECTORS(name, T)                                                                  \
    struct alignas(2 * sizeof(T)) name##2 {                                                        \
        T x, y;                                                                                    \
    };                                                                                             \
    struct name##3 {                                                                               \
        T x, y, z;                                                                                 \
    };                                                                                             \
    struct alignas(sizeof(T) > 4 ? 16 : 4 * sizeof(T)) name##4 {                                   \
        T x, y, z, w;                                                                              \
    };                                                                                             \
    inline name##2 make_##name##2(T x, T y) {                                                      \
        return {x, y};                                                                             \
    }                                                                                              \
    inline name##3 make_##name##3(T x, T y, T z) {                                                 \
        return {x, y, z};                                                                          \
    }                                                                                              \
    inline name##4 make_##name##4(T x, T y, T z, T w) {                                            \
        return {x, y, z, w};                                                                       \
    }
EMULATOR_VECTORS(char, signed char)
EMULATOR_VECTORS(uchar, unsigned char)
EMULATOR_VECTORS(short, short)
EMULATOR_VECTORS(ushort, unsigned short)
EMULATOR_VECTORS(int, int)
EMULATOR_VECTORS(uint, unsigned)
EMULATOR_VECTORS(longlong, long long)
EMULATOR_VECTORS(ulonglong, unsigned long long)
EMULATOR_VECTORS(float, float)
EMULATOR_VECTORS(double, double)

struct dim3 {
    unsigned x, y, z;
    constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
    constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uint3() const {
        return {x, y, z};
    }
};

// Mixed arguments convert as they would for `+`, and a NaN loses.
template <class A, class B> auto min(A a, B b) -> decltype(a + b) {
    const decltype(a + b) x = a, y = b;
    return y < x || x != x ? y : x; // NOLINT(misc-redundant-expression)
}
template <class A, class B> auto max(A a, B b) -> decltype(a + b) {
    const decltype(a + b) x = a, y = b;
    return y > x || x != x ? y : x; // NOLINT(misc-redundant-expression)
}

// The C library declares __expf and the like, but does not export them.
#define __expf expf
#define __logf logf
#define __log2f log2f
#define __powf powf
#define __sinf sinf
#define __cosf cosf
#define __sincosf sincosf

#define EMULATOR_FUNCTION(head, result)                                                            \
    inline head {                                                                                  \
        return result;                                                                             \
    }
EMULATOR_FUNCTION(float rsqrtf(float x), 1 / sqrtf(x))
EMULATOR_FUNCTION(double rsqrt(double x), 1 / sqrt(x))
EMULATOR_FUNCTION(void sincospif(float x, float *s, float *c), sincosf(x * 3.14159265F, s, c))
EMULATOR_FUNCTION(float __fdividef(float x, float y), x / y)
EMULATOR_FUNCTION(float __fadd_rn(float x, float y), x + y)
EMULATOR_FUNCTION(float __fmul_rn(float x, float y), (x * y))
EMULATOR_FUNCTION(float __fmaf_rn(float x, float y, float z), fmaf(x, y, z))
EMULATOR_FUNCTION(float __saturatef(float x), fminf(fmaxf(x, 0), 1))
EMULATOR_FUNCTION(int __mul24(int x, int y), (x * y))
EMULATOR_FUNCTION(unsigned __umul24(unsigned x, unsigned y), (x * y))
EMULATOR_FUNCTION(unsigned __umulhi(unsigned x, unsigned y), (uint64_t{x} * y >> 32))
EMULATOR_FUNCTION(int __popc(unsigned x), __builtin_popcount(x))
EMULATOR_FUNCTION(int __popcll(unsigned long long x), __builtin_popcountll(x))
EMULATOR_FUNCTION(int __ffs(int x), __builtin_ffs(x))
EMULATOR_FUNCTION(int __clz(int x), x == 0 ? 32 : __builtin_clz(x))
EMULATOR_FUNCTION(int __float_as_int(float x), __builtin_bit_cast(int, x))
EMULATOR_FUNCTION(unsigned __float_as_uint(float x), __builtin_bit_cast(unsigned, x))
EMULATOR_FUNCTION(float __int_as_float(int x), __builtin_bit_cast(float, x))
EMULATOR_FUNCTION(float __uint_as_float(unsigned x), __builtin_bit_cast(float, x))

inline unsigned __brev(unsigned x) {
    unsigned reversed = 0;
    for (int bit = 0; bit < 32; bit++) reversed |= (x >> bit & 1U) << (31 - bit);
    return reversed;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
