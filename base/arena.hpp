#pragma once

#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace chiasm {

// Memory for many small arrays that are freed together. Nothing in it moves, or is destroyed.
class Arena {
 public:
  explicit Arena(std::size_t block_bytes = 64 << 10) : block_bytes_(block_bytes) {}

  template <class T>
  std::span<T> make(std::size_t count) {
    T* place = allocate<T>(count);
    return {place, std::uninitialized_value_construct_n(place, count)};
  }

  template <class T>
  auto copy(std::span<T> items) {
    auto* place = allocate<std::remove_const_t<T>>(items.size());
    return std::span(place, std::uninitialized_copy(items.begin(), items.end(), place));
  }

  template <class T>
  T& add(const T& item) {
    return *std::construct_at(allocate<T>(1), item);
  }

  // The bytes allocated so far.
  std::size_t bytes() const { return bytes_; }

 private:
  static constexpr std::size_t kAlignment = 8;

  template <class T>
  T* allocate(std::size_t count) {
    static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= kAlignment);
    const std::size_t size = (count * sizeof(T) + kAlignment - 1) / kAlignment * kAlignment;
    if (size > free_.size()) add_block(size);
    bytes_ += size;
    return reinterpret_cast<T*>(std::exchange(free_, free_.subspan(size)).data());
  }
  void add_block(std::size_t least);

  std::size_t block_bytes_, bytes_ = 0;
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
  std::span<std::byte> free_;
};

}  // namespace chiasm
