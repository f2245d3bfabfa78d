#include "grammar/extract/suffix_array.hpp"

#include <ranges>

#include "base/hash.hpp"

namespace chiasm {
namespace {

// Sorts suffixes that agree on their first `sorted` words, a word at a time. Packing that word
// beside the position keeps the sort itself away from the text.
void sort_from(std::span<const WordId> words, std::span<std::uint64_t> keyed, int sorted,
               int depth) {
  for (auto& key : keyed) key = pair_key(words[Position(key) + sorted], Position(key));
  std::ranges::sort(keyed);
  for (auto run = keyed.begin(), end = run; run != keyed.end(); run = end) {
    const WordId word = *run >> 32;
    end = std::find_if(run, keyed.end(), [&](auto key) { return WordId(key >> 32) != word; });
    if (end - run > 1 && word != kSentenceEnd && sorted + 1 < depth) {
      sort_from(words, {run, end}, sorted + 1, depth);
    }
  }
}

}  // namespace

std::vector<Position> sort_suffixes(std::span<const WordId> words, int depth, WordId first,
                                    WordId end) {
  const auto is_wanted = [&](WordId word) { return word >= first && word < end; };
  std::vector<std::uint64_t> keyed;
  keyed.reserve(std::ranges::count_if(words, is_wanted));
  for (Position position = 0; position < words.size(); ++position) {
    if (is_wanted(words[position])) keyed.push_back(position);
  }
  sort_from(words, keyed, 0, depth);
  return {keyed.begin(), keyed.end()};
}

PackedNumbers SuffixArray::find(Symbols run) const {
  // The text ends with kSentenceEnd, which is in no run, so a comparison stops inside it.
  const auto order = [&](std::size_t rank) {
    Position position = suffixes[rank];
    for (Symbol word : run) {
      require_intact(position < words.size());
      if (const WordId own = words[position++]; own != word) return own < word ? -1 : 1;
    }
    return 0;
  };
  const auto ranks = std::views::iota(Position{0}, Position(suffixes.size()));
  const auto found = std::ranges::equal_range(ranks, 0, {}, order);
  return suffixes.range(found.begin() - ranks.begin(), found.end() - ranks.begin());
}

}  // namespace chiasm
