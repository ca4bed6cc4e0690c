// A vector for arrays of many megabytes.
#pragma once

#include <memory>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cesium_terrain {

/// Leaves plain values unset, for the threads that will write them, and asks for huge pages, which
/// are several times quicker to touch for the first time.
template <class T>
struct LargeAllocator : std::allocator<T> {
    template <class Other>
    struct rebind {  // NOLINT(readability-identifier-naming): the standard's name
        using other = LargeAllocator<Other>;
    };

    T* allocate(std::size_t count) {
        T* const values = std::allocator<T>::allocate(count);
#ifdef __linux__
        constexpr std::size_t huge_page = 2 << 20;
        void* start = values;
        if (std::size_t bytes = count * sizeof(T); std::align(huge_page, huge_page, start, bytes)) {
            madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);
        }
#endif
        return values;
    }

    template <class Value>
    void construct(Value* place) {
        ::new (place) Value;
    }
};

/// For arrays that may reach many megabytes. Unlike std::vector's, resize() does not zero numbers.
template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace cesium_terrain
