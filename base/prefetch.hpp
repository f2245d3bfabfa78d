#pragma once

#include <span>

namespace chiasm {

// Starts to load an address that will be read soon. It need not be valid.
inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
  // Without this, GCC finds that a function which only prefetches does nothing, and drops it.
  asm volatile("");
#endif
}

// Prefetches an item, if there is one at this place.
template <class T>
void prefetch(std::span<const T> items, std::size_t place) {
  if (place < items.size()) prefetch(&items[place]);
}

// Prefetches the ends and the middle of a short run of items.
template <class T>
void prefetch(std::span<const T> items, std::size_t first, std::size_t last) {
  for (std::size_t place : {first, (first + last) / 2, last}) prefetch(items, place);
}

}  // namespace chiasm
