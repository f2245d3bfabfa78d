#include "grammar/extract/suffix_array.hpp"

#include "base/hash.hpp"

namespace chiasm {
namespace {

// Up to `depth` words from a position, through the end of its sentence at most.
Symbols prefix_at(std::span<const WordId> words, Position position, std::size_t depth) {
  require_intact(position < words.size());
  const auto rest = words.subspan(position, std::min(depth, words.size() - position));
  const auto end = std::ranges::find(rest, kSentenceEnd);
  return end == rest.end() ? rest : rest.first(end - rest.begin() + 1);
}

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

std::span<const Position> SuffixArray::find(Symbols run) const {
  const auto prefix = [&](Position position) { return prefix_at(words, position, run.size()); };
  const auto less = [](Symbols a, Symbols b) { return std::ranges::lexicographical_compare(a, b); };
  return std::ranges::equal_range(suffixes, run, less, prefix);
}

}  // namespace chiasm
