#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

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
        return {row(y) + x, part_width, part_height, row_stride};
    }

    GridView<const T> read_only() const { return {data, width, height, row_stride}; }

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
    Grid(int width, int height, T value = {})
        : width_(width), height_(height), values_(std::size_t(width) * height, value) {}

    int width() const { return width_; }
    int height() const { return height_; }
    std::size_t size() const { return values_.size(); }

    T* data() { return values_.data(); }
    const T* data() const { return values_.data(); }
    T* row(int y) { return data() + std::ptrdiff_t(y) * width_; }
    const T* row(int y) const { return data() + std::ptrdiff_t(y) * width_; }
    T& at(int x, int y) { return row(y)[x]; }
    const T& at(int x, int y) const { return row(y)[x]; }

    auto begin() { return values_.begin(); }
    auto end() { return values_.end(); }
    auto begin() const { return values_.begin(); }
    auto end() const { return values_.end(); }

    GridView<T> view() { return {data(), width_, height_, width_}; }
    GridView<const T> view() const { return {data(), width_, height_, width_}; }

private:
    int width_ = 0;
    int height_ = 0;
    std::vector<T> values_;
};

}  // namespace cesium_terrain
