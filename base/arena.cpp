#include "base/arena.hpp"

#include <algorithm>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace chiasm {
namespace {

// Random reads from small pages miss the TLB as well as the data cache.
void ask_for_huge_pages([[maybe_unused]] void* begin, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, begin, size)) {
    madvise(begin, size - size % kHugePage, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

void Arena::add_block(std::size_t least) {
  const std::size_t size = std::max(least, block_bytes_);
  free_ = {blocks_.emplace_back(new std::byte[size]).get(), size};
  ask_for_huge_pages(free_.data(), size);
}

}  // namespace chiasm
