// A token's position in a text.
#pragma once

#include <cstdint>

namespace chiasm {

using Position = std::uint32_t;

struct Span {
  Position begin, end;

  Position size() const { return end - begin; }
  bool contains(Position position) const { return begin <= position && position < end; }
};

}  // namespace chiasm
