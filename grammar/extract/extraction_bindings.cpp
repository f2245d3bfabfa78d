
#include "base/python.hpp"
#include "grammar/extract/grammar_text.hpp"

namespace chiasm {
namespace {

// The bits of a number in each named array, where they are fewer than 32.
using Widths = std::unordered_map<std::string, unsigned>;

// The arrays of bitext.py, or of compact.py, by their names. One that is absent is empty.
class NamedArrays {
 public:
  NamedArrays(std::unordered_map<std::string, ArrayIn<std::uint8_t>> arrays, Widths widths)
      : arrays_(std::move(arrays)),
        widths_(std::move(widths)),
        is_compact_(arrays_.contains("link_bases")) {}

  AlignedCorpus corpus() const {
    const AlignedCorpus corpus{side("source"),
                               side("target"),
                               {get<std::uint8_t>("link_targets"), width("link_targets", 8)},
                               get<Position>("link_bases")};
    require_intact(corpus.link_bases.size() == corpus.source.bases.size());
    return corpus;
  }

  SpanLabels labels(std::size_t names, std::size_t width) const {
    const SpanLabels labels{get<std::uint16_t>("label_table"), width, get<float>("label_shares")};
    require_intact(labels.table.size() % width == 0 && labels.shares.size() <= names);
    return labels;
  }

 private:
  template <class T>
  std::span<const T> get(const std::string& name, bool is_wanted = true) const {
    const auto found = arrays_.find(name);
    return is_wanted && found != arrays_.end() ? view_as<T>(found->second) : std::span<const T>();
  }

  unsigned width(const std::string& name, unsigned least) const {
    const auto found = widths_.find(name);
    const unsigned bits = found == widths_.end() ? 32 : found->second;
    require_intact(least <= bits && bits <= 32);
    return bits;
  }

  CorpusSide side(const std::string& name) const {
    const Words words{get<WordId>(name + "_words"), 32 - width(name + "_words", 16)};
    const CorpusSide side{
        words, get<Token>(name + "_tokens", !is_compact_),
        get<CompactToken>(name + (words.shift ? "_words" : "_tokens"), is_compact_),
        get<std::uint32_t>(name + "_bases", is_compact_)};
    const std::size_t size = words.size();
    require_intact(size << (words.shift > 0) == side.tokens.size() + side.compact_tokens.size() &&
                   (is_compact_ || words.shift == 0) &&
                   side.bases.size() ==
                       is_compact_ * ((size + kWordsPerBase - 1) / kWordsPerBase) &&
                   (size == 0 || words[size - 1] == kSentenceEnd));
    return side;
  }

  std::unordered_map<std::string, ArrayIn<std::uint8_t>> arrays_;
  Widths widths_;
  bool is_compact_;
};

// The two ends of each link from these source positions.
std::vector<std::array<Position, 2>> links_from(const Bitext& bitext,
                                                std::span<const Position> places) {
  std::vector<std::array<Position, 2>> links;
  for (Position i : places) {
    if (!bitext.corpus.source.is_word(i)) continue;
    bitext.corpus.for_each_target({i, i + 1}, [&](Position j) { links.push_back({i, j}); });
  }
  return links;
}

void bind_index(nb::module_& module) {
  nb::class_<ExtractionLimits>(module, "ExtractionLimits")
      .def(nb::init<Position, int, int, bool, bool, int>(), "max_span"_a, "max_symbols"_a,
           "max_nonterminals"_a, "tight"_a, "shapes"_a, "max_binary_symbols"_a);

  nb::class_<Bitext>(module, "Bitext")
      .def(
          "__init__",
          [](Bitext* self, Vocabulary source_vocabulary, Vocabulary target_vocabulary,
             Vocabulary labels, std::unordered_map<std::string, ArrayIn<std::uint8_t>> named,
             Widths widths, ExtractionLimits limits) {
            const auto arrays = std::make_shared<NamedArrays>(std::move(named), std::move(widths));
            const SpanLabels table = arrays->labels(labels.size(), limits.max_span);
            new (self)
                Bitext{extracted_names(std::move(source_vocabulary), std::move(target_vocabulary),
                                       std::move(labels), limits.shapes),
                       arrays->corpus(), limits, table, arrays};
          },
          "source_vocabulary"_a, "target_vocabulary"_a, "labels"_a, "arrays"_a, "widths"_a,
          "limits"_a)
      .def(
          "links_from",
          [](const Bitext& self, ArrayIn<Position> places) {
            return to_numpy_as<Position>(links_from(self, view(places)));
          },
          "places"_a);
  module.attr("WORDS_PER_BASE") = kWordsPerBase;
  module.attr("COST_STEP") = kCostStep;

  module.def(
      "pack_numbers",
      [](ArrayIn<std::uint32_t> numbers, unsigned width) {
        return to_numpy(PackedNumbers::pack(view(numbers), width));
      },
      "numbers"_a, "width"_a);
  module.def(
      "sort_suffixes",
      [](ArrayIn<WordId> words, int depth, WordId first, WordId end) {
        return to_numpy(without_gil([&] { return sort_suffixes(view(words), depth, first, end); }));
      },
      "words"_a, "depth"_a, "first"_a, "end"_a);

  nb::class_<CorpusIndex, RuleSource>(module, "CorpusIndex")
      .def(
          "__init__",
          [](CorpusIndex* self, std::shared_ptr<const Bitext> bitext,
             ArrayIn<std::uint8_t> suffixes, unsigned width, std::size_t sample_size,
             std::size_t max_tries, std::size_t max_rules, std::size_t cache_bytes,
             ArrayIn<Position> hidden) {
            require_intact(8 <= width && width <= 32);
            const auto spans = view_as<Span>(hidden);
            new (self)
                CorpusIndex(std::move(bitext), {view(suffixes), width}, {sample_size, max_tries},
                            max_rules, cache_bytes, {spans.begin(), spans.end()});
          },
          "bitext"_a, "suffixes"_a.noconvert(), "width"_a, "sample_size"_a, "max_tries"_a,
          "max_rules"_a, "cache_bytes"_a, "hidden"_a, nb::keep_alive<1, 3>())
      .def(
          "places",
          [](const CorpusIndex& self, WordId word, std::size_t most) {
            const PackedNumbers all = self.suffix_array().find({&word, 1});
            std::vector<Position> places;
            for (std::size_t i = 0; i < all.size(); i += all.size() / most + 1)
              places.push_back(all[i]);
            return to_numpy(std::move(places));
          },
          "word"_a, "most"_a);
}

void bind_pattern_tree(nb::module_& module) {
  using Task = decltype(Branches::patterns);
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
          [](const PatternTree& self, const Bitext& bitext, const Task& task) {
            auto [targets, counts] =
                without_gil([&] { return count_targets(bitext, {self, task}); });
            return std::pair(to_numpy(std::move(targets)), to_numpy(std::move(counts)));
          },
          "bitext"_a, "task"_a)
      .def(
          "write_extracted",
          [](const PatternTree& self, const Bitext& bitext, const Task& task,
             const ArrayIn<Hash>& slots, int shift) {
            const std::string text = without_gil([&] {
              return write_extracted(bitext, {self, task},
                                     {view_as<std::pair<Hash, std::uint64_t>>(slots), shift});
            });
            return nb::bytes(text.data(), text.size());
          },
          "bitext"_a, "task"_a, "slots"_a, "shift"_a)
      .def(
          "write_indexed",
          [](const PatternTree& self, const CorpusIndex& index, const Task& task) {
            return write_indexed(index, {self, task});
          },
          "index"_a, "task"_a, WithoutGil());
}

}  // namespace

void bind_extraction(nb::module_& module) {
  bind_index(module);
  bind_pattern_tree(module);
}

}  // namespace chiasm
