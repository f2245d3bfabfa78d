#include "decoder/features/sequences.hpp"

namespace chiasm {
namespace {

// In a pair's token, this comes before each source word.
constexpr char kPairSeparator = '\x1f';
constexpr std::string_view kSpace = "<sp>";

Scored token(std::string_view spelling, const LanguageModel& model) {
  return model.fragment(model.word_id(spelling));
}

Scored spelled(std::string_view word, JoinCache& cache) {
  Concatenation characters(cache);
  for (std::size_t size; !word.empty(); word.remove_prefix(size)) {
    for (size = 1; size < word.size() && (word[size] & 0xc0) == 0x80;) ++size;  // One code point.
    characters.append(token(word.substr(0, size), cache.model()));
  }
  characters.append(token(kSpace, cache.model()));
  return characters.scored();
}

void for_each_linked(const Rule& rule, std::size_t place, const Names& names, auto visit) {
  for (Link link : rule.links) {
    if (link.target != place || rule.source[link.source] < kFirstWord) continue;
    visit(names.source_words[rule.source[link.source]]);
  }
}

}  // namespace

Scored characters_at(const Rule& rule, std::size_t place, const Names& names, JoinCache& cache) {
  const std::string_view word = names.target_words[rule.target[place]];
  return cache.remembered(hash_text(word), [&] { return spelled(word, cache); });
}

Scored pair_at(const Rule& rule, std::size_t place, const Names& names, JoinCache& cache) {
  const std::string_view word = names.target_words[rule.target[place]];
  Hash key = combine(0, hash_text(word));
  for_each_linked(rule, place, names, [&](auto other) { key = combine(key, hash_text(other)); });
  return cache.remembered(key, [&] {
    std::string pair(word);
    for_each_linked(rule, place, names, [&](auto other) { (pair += kPairSeparator) += other; });
    return token(pair, cache.model());
  });
}

}  // namespace chiasm
