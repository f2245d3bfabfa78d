// What the search may build for one input, so that it ends and fits in a few gigabytes.
#pragma once

#include "base/errors.hpp"

namespace chiasm {

// Of each kind: the parser's items, a chart's or a forest's bundles, and cube pruning's pops.
inline constexpr std::size_t kMaxSize = 20'000'000;

inline void require_small(std::size_t size, const char* remedy) {
  if (size > kMaxSize) [[unlikely]] {
    throw TooLarge(std::string("The search passed its limit of 20 million edges. ") + remedy);
  }
}

}  // namespace chiasm
