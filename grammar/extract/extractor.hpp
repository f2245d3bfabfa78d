// Hiero rules from the occurrences of one source pattern.
//
// Chiang (2007), "Hierarchical Phrase-Based Translation", section 3.2, turned round as in Lopez
// (2007): the source words are given, and the phrase pairs around and between them are sought.
// A *core* is a pattern that starts and ends with a word. It is extracted together with the three
// patterns that add a gap before it, after it, or both. An occurrence counts once for each
// different target side that it yields.
#pragma once

#include "base/flat_map.hpp"
#include "grammar/extract/labels.hpp"

namespace chiasm {

struct ExtractionLimits {
  Position max_span;  // Words that a rule covers, on either side.
  int max_symbols;    // Source words and nonterminals.
  int max_nonterminals;
  bool tight;              // Whether phrases must start and end with linked words.
  bool shapes;             // Whether rules get kShapeFeatures too.
  int max_binary_symbols;  // As `max_symbols`, for a rule with two nonterminals.

  bool allow(int symbols, int nonterminals) const {
    return symbols <= max_symbols && nonterminals <= max_nonterminals &&
           (nonterminals < 2 || symbols <= max_binary_symbols);
  }
};

// Which edges of a core take a gap: a set of these bits.
enum Edges { kLeftGap = 1, kRightGap = 2, kEdgeCases = 4 };

inline constexpr LabelId kLabelX = kFirstWord;
inline constexpr Symbol kGap = nonterminal(kLabelX);

// The pattern without the gaps at its edges, and which those were.
inline std::pair<Symbols, int> core_of(Symbols pattern) {
  const bool left = is_nonterminal(pattern.front()), right = is_nonterminal(pattern.back());
  return {pattern.subspan(left, pattern.size() - left - right),
          left * kLeftGap + right * kRightGap};
}

// The inverse of `core_of`.
std::vector<Symbol> with_gaps(Symbols core, int edges);

// The values of an extracted rule, in order. Probabilities are -log10, and counts log10(1 + n).
inline constexpr std::array kExtractedFeatures{"EgivenF",      "EgivenFCoherent", "SampleCountF",
                                               "CountEF",      "LexEgivenF",      "LexFgivenE",
                                               "IsSingletonF", "IsSingletonFE"};

// Only a pass over the whole corpus can give this one.
inline constexpr FeatureId kFgivenE = kFirstWord + kExtractedFeatures.size();

// A labelled rule of a grammar file has this one, in the place of the first of the next.
inline constexpr FeatureId kLabelsGivenEF = kFgivenE + 1;

// The values that may follow: a rule's unlinked words on each side, whether it moves a gap, 1 for
// any rule, whether it has two gaps, and whether it was seen at most twice.
inline constexpr std::array kShapeFeatures{"UnlinkedF", "UnlinkedE", "Reordering",
                                           "Rules",     "TwoGaps",   "IsRareFE"};

// With the features above, numbered from kFirstWord. The first of the labels is X.
Names extracted_names(Vocabulary source_words, Vocabulary target_words, Vocabulary labels,
                      bool shapes);

// A view of the rules of one core, those with the same edges side by side.
struct ExtractedRules {
  RuleArrays all;
  std::span<const std::uint32_t> counts;
  std::array<std::uint32_t, kEdgeCases + 1> starts{};
  // Whether the core's gaps are phrases anywhere. If not, no longer pattern has rules either.
  bool viable = false;

  RuleArrays with(int edges) const { return all.range(starts[edges], starts[edges + 1]); }
};

// Holds scratch space, so each thread needs its own.
class Extractor {
 public:
  // One use of a rule: a phrase pair, and the pairs in it that became gaps, in source order.
  struct Instance {
    Span source, target;
    int rank;
    std::array<Span, kMaxGaps> source_gaps, target_gaps;
  };

  // Given labels, it finds each rule's labellings too.
  explicit Extractor(SpanLabels labels = {}) : labels_(labels) {}

  // Keeps the `max_rules` most frequent rules of each pattern. Valid until the next call.
  ExtractedRules extract(const AlignedCorpus& corpus, const ExtractionLimits& limits, Symbols core,
                         std::span<const Occurrence> occurrences, std::size_t max_rules = SIZE_MAX);
  // Where a rule of the last `extract` was found, by its place among those with its edges.
  const Instance& instance(int edges, std::size_t rule) const { return tallies_[edges][rule].best; }
  // Of the last `extract`. An occurrence counts once for each different labelling that it yields.
  Labellings labellings() const { return {labellings_}; }

 private:
  // A source phrase with its projection.
  struct Phrase {
    Span source;
    Projection target;
  };
  struct Tally {
    Instance best;  // The one with the highest lexical weights.
    float source_cost, target_cost;
    std::uint32_t count, last_occurrence;
  };

  bool visit(const Occurrence& occurrence, Symbols core);
  void find_edge_gaps(const Phrase& core, int edge, std::vector<Phrase>& gaps) const;
  void try_rule(const Phrase& core, const Phrase* left, const Phrase* right, int edges);
  bool repeats(Span target, int edges) const;
  bool is_unlinked_target(Position position) const;
  void loosen(Instance instance, int boundary, int edges);
  void count(const Instance& instance, int edges);
  void sum_labellings();
  void write(int edges, std::size_t occurrences, std::size_t max_rules);
  void write_shape(const Tally& tally);
  void write_target_and_links(const Instance& instance);
  bool is_phrase(const Phrase& phrase) const;

  const SpanLabels labels_;
  AlignedCorpus corpus_;
  ExtractionLimits limits_;

  std::uint32_t occurrence_ = 0;
  float source_cost_ = 0;
  std::vector<Phrase> inner_gaps_, left_gaps_, right_gaps_;
  // The target spans of this occurrence's rules. Labels tell all apart, so then there are none.
  std::array<std::vector<Span>, kEdgeCases> counted_;
  FlatMap<std::uint32_t> tally_of_target_;
  std::array<std::vector<Tally>, kEdgeCases> tallies_;
  RuleBuffer rules_;
  std::vector<std::uint32_t> counts_;
  std::vector<Labelling> labellings_;
};

}  // namespace chiasm
