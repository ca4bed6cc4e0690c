// Helps plain loops to become vector code.
#pragma once

#include <bit>
#include <cstdint>

/// Marks a function whose loops are written once, in plain C++, for the compiler to vectorize.
/// Where the platform can choose at load time it is compiled for AVX2 as well as the baseline.
/// Fused multiply-add is off in the build, so both give the same bits. What it calls is inlined,
/// since a call would keep a loop scalar, and it stays a function whose code can be looked at.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORIZED __attribute__((target_clones("avx2", "default"), flatten))
#elif defined(__GNUC__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define VECTORIZED __attribute__((noinline, flatten))
#else
#define VECTORIZED
#endif

namespace cesium_terrain {

/// `a` where `mask` is all ones, and `b` where it is 0. In a vectorized loop, `?:` may become a
/// masked load or store, which takes some processors many times as long.
template <class T>
T select(std::int32_t mask, T a, T b) {
    const auto bits = [](T value) { return std::bit_cast<std::int32_t>(value); };
    return std::bit_cast<T>(bits(b) ^ ((bits(a) ^ bits(b)) & mask));
}

}  // namespace cesium_terrain
