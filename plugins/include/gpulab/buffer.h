// An input or an output. The case that made it owns the memory, and frees it when it ends.
#pragma once

#include <gpulab/variant.h>

#include <algorithm>
#include <concepts>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace gpulab {

inline constexpr std::uint32_t poison_word = GPULAB_POISON_WORD;

// A large buffer goes to or from the device in pieces of this size.
inline constexpr std::uint64_t piece_bytes = 32 << 20;

// Where a buffer lies. The last two are host memory, for a lab whose variants make the copies.
enum class Location { device, pinned, pageable };

template <class T>
class Buffer {
public:
    // `shape` has the length of each dimension, the outermost first. A flat array needs none.
    Buffer(std::string name, T* data, std::uint64_t size, std::vector<std::uint64_t> shape = {})
        : name_(std::move(name)), data_(data), size_(size), shape_(std::move(shape)) {}

    const std::string& name() const { return name_; }
    T* data() const { return data_; }
    std::uint64_t size() const { return size_; }
    const std::vector<std::uint64_t>& shape() const { return shape_; }

    // For the pointers of a Problem. The host cannot read through them.
    operator T*() const { return data_; }
    void operator[](std::integral auto index) const = delete; // use at() or to_host()

    T at(std::uint64_t index) const {
        T item{};
        copy(&item, data_ + index, 1);
        return item;
    }

    std::vector<T> to_host() const {
        std::vector<T> items(size_);
        copy(items.data(), data_, size_);
        return items;
    }

    // Calls `visit(first_index, items)` on one piece after another, so that a buffer of gigabytes
    // needs little host memory.
    template <class Visit>
    void for_each_piece(Visit visit) const {
        std::vector<T> piece(std::min<std::uint64_t>(size_, piece_bytes / sizeof(T)));
        for (std::uint64_t first = 0; first < size_; first += piece.size()) {
            piece.resize(std::min<std::uint64_t>(piece.size(), size_ - first));
            copy(piece.data(), data_ + first, piece.size());
            visit(first, std::span<const T>(piece));
        }
    }

    // The sum of integer items modulo 2^64: a whole output as one answer.
    std::uint64_t wrapping_sum() const {
        std::uint64_t sum = 0;
        for_each_piece([&](std::uint64_t, std::span<const T> items) {
            for (const T item : items) {
                sum += static_cast<std::uint64_t>(item);
            }
        });
        return sum;
    }

private:
    std::string name_;
    T* data_;
    std::uint64_t size_;
    std::vector<std::uint64_t> shape_;
};

// An input that remembers how its items were made, so that a check needs no copy of it.
template <class T>
class InputBuffer : public Buffer<T> {
public:
    InputBuffer(Buffer<T> buffer, std::function<T(std::uint64_t)> make)
        : Buffer<T>(std::move(buffer)), make_(std::move(make)) {}

    // The item as the device has it, after rounding to T.
    T operator[](std::integral auto index) const { return make_(index); }

private:
    std::function<T(std::uint64_t)> make_;
};

// Whether the item at this index of an output still holds the poison.
template <class T>
bool is_poison(const T& item, std::uint64_t index) {
    unsigned char bytes[sizeof(T)];
    std::memcpy(bytes, &item, sizeof(T));
    std::uint64_t offset = index * sizeof(T);
    for (const unsigned char byte : bytes) {
        if (byte != ((poison_word >> (offset++ % 4 * 8)) & 0xff)) {
            return false;
        }
    }
    return true;
}

} // namespace gpulab
