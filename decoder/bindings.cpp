
#include "base/python.hpp"
#include "decoder/forest/expected_links.hpp"
#include "decoder/parse/chart_parser.hpp"
#include "decoder/parse/cycles.hpp"
#include "decoder/parse/pair_parser.hpp"
#include "decoder/parse/prefix_parser.hpp"
#include "decoder/search/cube_pruning.hpp"

namespace chiasm {
namespace {

void bind_scoring(nb::module_& module) {
  nb::enum_<Sequence>(module, "Units")
      .value("words", Sequence::kWords)
      .value("characters", Sequence::kCharacters)
      .value("pairs", Sequence::kPairs);

  nb::class_<LmFeature>(module, "LmFeature")
      .def(nb::init<std::shared_ptr<const LanguageModel>, std::string, std::string, double,
                    Sequence>(),
           "model"_a, "name"_a, "unknown_name"_a, "scale"_a, "sequence"_a);

  using Bytes = ArrayIn<std::uint8_t>;
  nb::class_<Faithfulness>(module, "Faithfulness")
      .def(
          "__init__",
          [](Faithfulness* self, const Vocabulary& source, const Vocabulary& target, Bytes needs,
             Bytes partners, Bytes forms) {
            new (self) Faithfulness{source, target, view_as<Faithfulness::Need>(needs),
                                    view_as<Faithfulness::Partner>(partners),
                                    view_as<Faithfulness::Form>(forms)};
          },
          "source"_a, "target"_a, "needs"_a.noconvert(), "partners"_a.noconvert(),
          "forms"_a.noconvert(), nb::keep_alive<1, 2>(), nb::keep_alive<1, 3>(),
          nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>(), nb::keep_alive<1, 6>());

  nb::class_<Scorer>(module, "Scorer")
      .def(nb::init<NumbersByName, std::vector<LmFeature>, NumbersByName,
                    std::shared_ptr<const Faithfulness>>(),
           "weights"_a, "lms"_a, "word_biases"_a, "faithfulness"_a.none());
  module.attr("WORD_BIAS") = std::string_view(kWordBias);

  nb::class_<Guide>(module, "Guide")
      .def(nb::init<>())
      .def(nb::init<decltype(Guide::anchors), decltype(Guide::windows)>(), "anchors"_a,
           "windows"_a);

  nb::class_<CountFeature>(module, "CountFeature")
      .def(nb::init<std::string, double, double, double, int, int>(), "name"_a, "per_rule"_a,
           "per_target_word"_a, "per_source_word"_a, "min_rank"_a, "max_rank"_a);

  nb::class_<GrammarSettings>(module, "GrammarSettings")
      .def(nb::init<std::uint32_t, bool, bool, std::size_t, std::vector<CountFeature>,
                    std::function<NamedValues(PlainRule)>, std::size_t, std::string, std::string,
                    bool, bool>(),
           "max_span"_a, "anchored"_a, "unary_anywhere"_a, "table_limit"_a, "counts"_a,
           "more_features"_a.none(), "cache_bytes"_a, "suffix"_a, "origin"_a, "needs_constraint"_a,
           "trusts_links"_a);

  nb::class_<ScoredGrammar>(module, "ScoredGrammar")
      .def(nb::init<std::shared_ptr<const RuleSource>, std::shared_ptr<const Scorer>,
                    GrammarSettings>(),
           "source"_a, "scorer"_a, "settings"_a);
}

// The end of an arc, its word or sentence marker, and its features.
using PlainArc = std::tuple<Position, std::variant<std::string_view, WordId>, NamedValues>;

Lattice make_lattice(const std::vector<std::vector<PlainArc>>& nodes) {
  Lattice lattice;
  for (const auto& arcs : nodes) {
    auto& own = lattice.arcs_from.emplace_back();
    for (const auto& [to, word, features] : arcs) {
      const auto* marker = std::get_if<WordId>(&word);
      if (to < lattice.arcs_from.size() || to > nodes.size() || (marker && !is_marker(*marker))) {
        throw InputError("An arc must carry a word forwards to a node of its lattice.");
      }
      own.push_back({to, marker ? *marker : lattice.words.add(std::get<0>(word)), features});
    }
  }
  lattice.arcs_from.emplace_back();
  return lattice;
}

}  // namespace

void bind_decoder(nb::module_& module) {
  bind_scoring(module);

  nb::class_<Lattice>(module, "Lattice")
      .def(
          "__init__",
          [](Lattice* self, const std::vector<std::vector<PlainArc>>& nodes) {
            new (self) Lattice(make_lattice(nodes));
          },
          "nodes"_a);

  nb::class_<Constraint>(module, "Constraint")
      .def(
          "__init__",
          [](Constraint* self, Position begin, Position end,
             std::vector<std::vector<std::string>> forms, bool is_term, bool is_ordered, int side,
             std::int32_t partner) {
            new (self)
                Constraint{{begin, end}, std::move(forms), is_term, is_ordered, side, partner};
          },
          "begin"_a, "end"_a, "forms"_a, "is_term"_a, "is_ordered"_a, "side"_a, "partner"_a);

  nb::class_<Hypergraph>(module, "Hypergraph")
      .def_ro("truncated", &Hypergraph::truncated)
      .def_prop_ro("bundle_count", [](const Hypergraph& self) { return self.bundles.size(); })
      .def("__bool__", [](const Hypergraph& self) { return !self.nodes.empty(); })
      .def(
          "add_span_feature",
          [](Hypergraph& self, std::string_view name, double weight, ArrayIn<double> values) {
            self.add_span_feature(name, weight, view(values));
          },
          "name"_a, "weight"_a, "values"_a)
      .def("parse_target", &parse_target, "target"_a, "guide"_a, WithoutGil())
      .def("unroll", &unroll, "cycle_depth"_a, WithoutGil())
      .def("cube_prune", &cube_prune, "scorer"_a, "pop_limit"_a, "beam"_a, "best_only"_a,
           WithoutGil())
      .def(
          "expected_links",
          [](const Hypergraph& self, ArrayIn<double> posteriors, bool all_pairs) {
            return to_numpy(expected_links(self, view(posteriors), all_pairs));
          },
          "posteriors"_a, "all_pairs"_a);

  nb::class_<PrefixParser>(module, "PrefixParser")
      .def(
          "__init__",
          [](PrefixParser* self, const Hypergraph& forest, float scale, float deletion,
             float substitution, float beam, PrefixParser::Spellings spellings) {
            nb::gil_scoped_release released;
            new (self) PrefixParser(forest, {scale, deletion, substitution, beam}, spellings);
          },
          "forest"_a, "scale"_a, "deletion"_a, "substitution"_a, "beam"_a, "spellings"_a,
          nb::keep_alive<1, 2>())
      .def("push", &PrefixParser::push, "word"_a, "insertion"_a.none(), WithoutGil())
      .def("truncate", &PrefixParser::truncate, "words"_a)
      .def("next_words", &PrefixParser::next_words)
      .def("intersected", &PrefixParser::intersected, "is_whole"_a, WithoutGil());
  module.attr("TYPED_EDITS") = kTypedEdits;
  module.attr("TYPED_WORDS") = kTypedWords;

  module.def("parse_source", &parse_source, "input"_a, "goal"_a, "scorer"_a, "grammars"_a,
             "constraints"_a, "reserved"_a, WithoutGil());
}

}  // namespace chiasm
