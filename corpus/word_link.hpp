#pragma once

#include <compare>
#include <cstdint>

namespace chiasm {

// The positions of a source word and a target word.
struct WordLink {
  std::int32_t source, target;

  auto operator<=>(const WordLink&) const = default;
};

}  // namespace chiasm
