// The training pairs behind a rule of the corpus index.
//
// The index keeps no record of them, and needs none: a pattern's sample depends only on the
// pattern. So the extractor is run again on each occurrence alone, and those that yield the rule
// are kept.

#include "base/python.hpp"
#include "grammar/extract/corpus_index.hpp"
#include "grammar/plain_rule.hpp"

namespace chiasm {
namespace {

using Pair = std::pair<Position, Position>;
// A sentence, and in it the rule's span followed by those of its gaps, in source order.
using Marked = std::pair<std::vector<std::string_view>, std::vector<Pair>>;
// The source, the target, their links, and where the source starts in the corpus.
using Example = std::tuple<Marked, Marked, std::vector<Pair>, Position>;

// The sentence that contains a span. The span must hold a word.
Span sentence_around(const CorpusSide& side, Span span) {
  while (side.is_word(span.begin - 1)) --span.begin;
  while (side.is_word(span.end)) ++span.end;
  return span;
}

std::vector<Extractor::Instance> instances_of(const CorpusIndex& index, Symbols source,
                                              Symbols target) {
  const auto [core, edges] = core_of(source);
  const Bitext& bitext = index.bitext();
  Extractor extractor;
  std::vector<Extractor::Instance> found;
  for (const Occurrence& occurrence : index.sample(core)) {
    const ExtractedRules extracted =
        extractor.extract(bitext.corpus, bitext.limits, core, {&occurrence, 1});
    const RuleArrays rules = extracted.with(edges);
    for (std::size_t i = 0; i < rules.size(); ++i) {
      if (std::ranges::equal(rules.rule(i, source).target, target)) {
        found.push_back(extractor.instance(edges, i));
      }
    }
  }
  return found;
}

Marked marked(const CorpusSide& side, const Vocabulary& words, Span span,
              std::span<const Span> gaps) {
  const Span sentence = sentence_around(side, span);
  const auto within = [&](Span s) {
    return Pair(s.begin - sentence.begin, s.end - sentence.begin);
  };
  Marked result{{}, {within(span)}};
  require_intact(sentence.end <= side.words.size());
  for (Position at = sentence.begin; at < sentence.end; ++at) {
    result.first.push_back(spelling(words, side.words[at]));
  }
  for (Span gap : gaps) result.second.push_back(within(gap));
  return result;
}

Example example_of(const Bitext& bitext, const Extractor::Instance& at) {
  const AlignedCorpus& corpus = bitext.corpus;
  const Span source = sentence_around(corpus.source, at.source);
  const Span target = sentence_around(corpus.target, at.target);
  std::vector<Pair> links;
  for (Position i = source.begin; i < source.end; ++i) {
    corpus.for_each_target(
        {i, i + 1}, [&](Position j) { links.emplace_back(i - source.begin, j - target.begin); });
  }
  return {marked(corpus.source, bitext.names.source_words, at.source,
                 std::span(at.source_gaps).first(at.rank)),
          marked(corpus.target, bitext.names.target_words, at.target,
                 std::span(at.target_gaps).first(at.rank)),
          std::move(links), source.begin};
}

// Whether the parser could have been given rules for this pattern.
bool has_rules(const RuleSource& rules, Symbols pattern) {
  auto match = rules.match(0, {});
  for (std::size_t size = 1; match && size <= pattern.size(); ++size) {
    const Symbol last = pattern[size - 1];
    if (last == kUnknown || (is_nonterminal(last) && !match->takes_nonterminal)) return false;
    match = rules.match(match->cursor, pattern.first(size));
  }
  return match && match->rules > 0;
}

// A rule's two sides in the index's own ids.
auto sides_of(const CorpusIndex& index, const PlainSide& plain_source,
              const PlainSide& plain_target) {
  std::vector<Symbol> source, target;
  for (const auto& symbol : plain_source) {
    const auto* word = std::get_if<std::string_view>(&symbol);
    source.push_back(word ? index.names().source_words.find(*word) : kGap);
  }
  for (const auto& symbol : plain_target) {
    const auto* word = std::get_if<std::string_view>(&symbol);
    target.push_back(word ? index.names().target_words.find(*word)
                          : nonterminal(std::get<int>(symbol)));
  }
  return std::pair(source, target);
}

// The ids of each labelling's labels, and its count.
auto find_labellings(const CorpusIndex& index, const PlainSide& plain_source,
                     const PlainSide& plain_target) {
  const auto [source, target] = sides_of(index, plain_source, plain_target);
  std::vector<std::pair<std::vector<int>, std::uint32_t>> found;
  if (!has_rules(index, source)) return found;
  for (const auto& [rule, labels, count] : index.labellings(source, target)) {
    found.push_back({{labels.begin(), labels.begin() + 1 + rank_of(source)}, count});
  }
  return found;
}

// How many occurrences yield the rule, and those in the shortest sentences.
std::pair<std::size_t, std::vector<Example>> find_examples(const CorpusIndex& index,
                                                           const PlainSide& plain_source,
                                                           const PlainSide& plain_target,
                                                           std::size_t most) {
  const auto [source, target] = sides_of(index, plain_source, plain_target);
  if (!has_rules(index, source)) return {};
  auto instances = instances_of(index, source, target);
  std::ranges::stable_sort(instances, {}, [&](const Extractor::Instance& at) {
    return Pair(sentence_around(index.bitext().corpus.source, at.source).size(), at.source.begin);
  });
  std::vector<Example> examples;
  for (const auto& at : std::span(instances).first(std::min(most, instances.size()))) {
    examples.push_back(example_of(index.bitext(), at));
  }
  return {instances.size(), std::move(examples)};
}

}  // namespace

void bind_examples(nb::module_& module) {
  module.def("find_examples", &find_examples, "index"_a, "source"_a, "target"_a, "most"_a,
             WithoutGil());
  module.def("find_labellings", &find_labellings, "index"_a, "source"_a, "target"_a, WithoutGil());
}

}  // namespace chiasm
