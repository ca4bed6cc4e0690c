// Rectangles of values, such as heights and pixels.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace cesium_terrain {

/// A rectangle of values in someone else's memory, row after row.
template <class T>
struct GridView {
    T* data = nullptr;
    int width = 0;
    int height = 0;
    std::ptrdiff_t row_stride = 0;  ///< In values, not bytes.

    T* row(int y) const { return data + y * row_stride; }
    T& at(int x, int y) const { return row(y)[x]; }

    GridView part(int x, int y, int part_width, int part_height) const {
        assert(part_width <= 0 || part_height <= 0 ||
               (x >= 0 && y >= 0 && x + part_width <= width && y + part_height <= height));
        return {row(y) + x, part_width, part_height, row_stride};
    }

    GridView<const T> read_only() const { return {data, width, height, row_stride}; }

    void copy_to(const GridView<std::remove_const_t<T>>& other) const {
        assert(other.width >= width && other.height >= height);
        for (int y = 0; y < height; ++y) {
            std::copy_n(row(y), width, other.row(y));
        }
    }

    void fill(T value) const {
        for (int y = 0; y < height; ++y) {
            std::fill_n(row(y), width, value);
        }
    }
};

/// A rectangle of values that owns its memory.
template <class T>
class Grid {
public:
    Grid() = default;
    Grid(int width, int height, T value = {}) : Grid(unfilled(width, height)) {
        std::fill(begin(), end(), value);
    }
    Grid(const Grid& other) : Grid(unfilled(other.width_, other.height_)) {
        std::ranges::copy(other, begin());
    }
    Grid(Grid&& other) noexcept { swap(other); }
    Grid& operator=(Grid other) noexcept {
        swap(other);
        return *this;
    }

    /// For a caller that writes every value.
    static Grid unfilled(int width, int height) {
        assert(width >= 0 && height >= 0);
        Grid grid;
        grid.width_ = width;
        grid.height_ = height;
        grid.values_ = std::make_unique_for_overwrite<T[]>(grid.size());
        return grid;
    }

    int width() const { return width_; }
    int height() const { return height_; }
    std::size_t size() const { return std::size_t(width_) * height_; }

    T* data() { return values_.get(); }
    const T* data() const { return values_.get(); }
    T* row(int y) { return data() + std::ptrdiff_t(y) * width_; }
    const T* row(int y) const { return data() + std::ptrdiff_t(y) * width_; }
    T& at(int x, int y) { return row(y)[x]; }
    const T& at(int x, int y) const { return row(y)[x]; }

    auto begin() { return data(); }
    auto end() { return data() + size(); }
    auto begin() const { return data(); }
    auto end() const { return data() + size(); }

    GridView<T> view() { return {data(), width_, height_, width_}; }
    GridView<const T> view() const { return {data(), width_, height_, width_}; }

private:
    void swap(Grid& other) noexcept {
        std::swap(width_, other.width_);
        std::swap(height_, other.height_);
        std::swap(values_, other.values_);
    }

    int width_ = 0;
    int height_ = 0;
    std::unique_ptr<T[]> values_;
};

}  // namespace cesium_terrain
