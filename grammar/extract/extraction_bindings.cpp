
#include "base/python.hpp"
#include "grammar/extract/grammar_text.hpp"

namespace chiasm {
namespace {

CorpusSide side_of(const ArrayIn<WordId>& words, const ArrayIn<std::uint32_t>& tokens) {
  const CorpusSide side{view(words), view_as<Token>(tokens)};
  require_intact(side.words.size() == side.tokens.size() &&
                 (side.words.empty() || side.words.back() == kSentenceEnd));
  return side;
}

void bind_index(nb::module_& module) {
  nb::class_<ExtractionLimits>(module, "ExtractionLimits")
      .def(nb::init<Position, int, int, bool, bool>(), "max_span"_a, "max_symbols"_a,
           "max_nonterminals"_a, "tight"_a, "shapes"_a);

  nb::class_<Bitext>(module, "Bitext")
      .def(
          "__init__",
          [](Bitext* self, Vocabulary source_vocabulary, Vocabulary target_vocabulary,
             ArrayIn<WordId> source_words, ArrayIn<std::uint32_t> source_tokens,
             ArrayIn<WordId> target_words, ArrayIn<std::uint32_t> target_tokens,
             ArrayIn<Position> link_targets, ExtractionLimits limits) {
            new (self) Bitext{
                extracted_names(std::move(source_vocabulary), std::move(target_vocabulary),
                                limits.shapes),
                {side_of(source_words, source_tokens), side_of(target_words, target_tokens),
                 view(link_targets)},
                limits,
                keep_alive(source_words, source_tokens, target_words, target_tokens, link_targets)};
          },
          "source_vocabulary"_a, "target_vocabulary"_a, "source_words"_a, "source_tokens"_a,
          "target_words"_a, "target_tokens"_a, "link_targets"_a, "limits"_a);

  module.def(
      "sort_suffixes",
      [](ArrayIn<WordId> words, int depth) {
        return to_numpy(without_gil([&] { return sort_suffixes(view(words), depth); }));
      },
      "words"_a, "depth"_a);

  nb::class_<CorpusIndex, RuleSource>(module, "CorpusIndex")
      .def(
          "__init__",
          [](CorpusIndex* self, std::shared_ptr<const Bitext> bitext, ArrayIn<Position> suffixes,
             std::size_t sample_size, std::size_t max_tries, std::size_t max_rules,
             std::size_t cache_bytes, ArrayIn<Position> hidden) {
            const auto spans = view_as<Span>(hidden);
            new (self) CorpusIndex(std::move(bitext), view(suffixes), {sample_size, max_tries},
                                   max_rules, cache_bytes, {spans.begin(), spans.end()});
          },
          "bitext"_a, "suffixes"_a.noconvert(), "sample_size"_a, "max_tries"_a, "max_rules"_a,
          "cache_bytes"_a, "hidden"_a, nb::keep_alive<1, 3>());
}

void bind_pattern_tree(nb::module_& module) {
  nb::class_<Pattern>(module, "Pattern").def(nb::init<>()).def("__len__", [](const Pattern& self) {
    return self.in_text.size();
  });

  nb::class_<PatternTree>(module, "PatternTree")
      .def(
          "__init__",
          [](PatternTree* self, ArrayIn<WordId> text, std::optional<ArrayIn<WordId>> filter,
             ExtractionLimits limits) {
            new (self) PatternTree{view(text), std::nullopt, limits};
            if (filter) self->filter = view(*filter);
          },
          "text"_a.noconvert(), "filter"_a.noconvert().none(), "limits"_a, nb::keep_alive<1, 2>(),
          nb::keep_alive<1, 3>())
      .def("children", &PatternTree::children, "pattern"_a, WithoutGil())
      .def(
          "count_targets",
          [](const PatternTree& self, const Bitext& bitext, const Pattern& pattern, bool deep) {
            auto [targets, counts] =
                without_gil([&] { return count_targets(bitext, {self, pattern, deep}); });
            return std::pair(to_numpy(std::move(targets)), to_numpy(std::move(counts)));
          },
          "bitext"_a, "pattern"_a, "deep"_a)
      .def(
          "write_extracted",
          [](const PatternTree& self, const Bitext& bitext, const Pattern& pattern, bool deep,
             const ArrayIn<Hash>& targets, const ArrayIn<std::uint32_t>& counts) {
            return write_extracted(bitext, {self, pattern, deep}, {view(targets), view(counts)});
          },
          "bitext"_a, "pattern"_a, "deep"_a, "targets"_a, "counts"_a, WithoutGil())
      .def(
          "write_indexed",
          [](const PatternTree& self, const CorpusIndex& index, const Pattern& pattern, bool deep) {
            return write_indexed(index, {self, pattern, deep});
          },
          "index"_a, "pattern"_a, "deep"_a, WithoutGil());
}

}  // namespace

void bind_extraction(nb::module_& module) {
  bind_index(module);
  bind_pattern_tree(module);
}

}  // namespace chiasm
