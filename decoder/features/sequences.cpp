#include "decoder/features/sequences.hpp"

namespace chiasm {

float append(Scored& fragment, const Scored& next, const LanguageModel& model) {
  const bool is_first = fragment.state == State{};
  const Scored joined = is_first ? Scored{0, next.state} : model.join(fragment.state, next.state);
  fragment = {fragment.log_prob + next.log_prob + joined.log_prob, joined.state};
  return next.log_prob + joined.log_prob;
}

Scored spelled(std::string_view word, const LanguageModel& model) {
  Scored fragment{};
  for (std::size_t size; !word.empty(); word.remove_prefix(size)) {
    for (size = 1; size < word.size() && (word[size] & 0xc0) == 0x80;) ++size;  // One code point.
    append(fragment, model.fragment(model.word_id(word.substr(0, size))), model);
  }
  append(fragment, model.fragment(model.word_id(kSpace)), model);
  return fragment;
}

void write_pair(const Rule& rule, std::size_t place, const Names& names, std::string& token) {
  token = names.target_words[rule.target[place]];
  for (Link link : rule.links) {
    if (link.target != place || rule.source[link.source] < kFirstWord) continue;
    token += kPairSeparator;
    token += names.source_words[rule.source[link.source]];
  }
}

}  // namespace chiasm
