// The aligned corpus as a grammar: rules are extracted when the parser asks for them, from a
// sample of their source pattern's occurrences (Lopez 2007, "Hierarchical Phrase-Based Translation
// with Suffix Arrays"). What a pattern gives depends on nothing else, so caching changes no result.
#pragma once

#include "grammar/cache.hpp"
#include "grammar/extract/extractor.hpp"
#include "grammar/extract/occurrences.hpp"
#include "grammar/extract/suffix_array.hpp"
#include "grammar/rule_source.hpp"

namespace chiasm {

// An aligned corpus, with the vocabularies and limits that extraction needs.
struct Bitext {
  Names names;
  AlignedCorpus corpus;
  ExtractionLimits limits;
  SpanLabels labels;                  // It may have none.
  std::shared_ptr<const void> owner;  // Keeps the arrays alive.
};

class CorpusIndex final : public RuleSource {
 public:
  CorpusIndex(std::shared_ptr<const Bitext> bitext, PackedNumbers suffixes, Sampling sampling,
              std::size_t max_rules, std::size_t cache_bytes, std::vector<Span> hidden);

  const Names& names() const override { return bitext_->names; }
  std::optional<Match> match(std::uint32_t cursor, Symbols pattern) const override;
  RuleSet rules(std::uint32_t cursor, Symbols pattern) const override;

  const Bitext& bitext() const { return *bitext_; }
  const SuffixArray& suffix_array() const { return suffix_array_; }
  std::vector<Occurrence> sample(Symbols core) const;
  // Null if no rule has this core, or a longer one that starts with it.
  std::shared_ptr<const ExtractedRules> rules_of_core(Symbols core) const;
  // The search needs none of these, so they are extracted apart, for the few rules that it keeps.
  std::vector<Labelling> labellings(Symbols source, Symbols target) const;

 private:
  struct Entry {
    PackedNumbers places;  // Only a core with no gap has these.
    ExtractedRules rules;

    const Entry& copy_to(Arena& arena) const;
  };

  std::shared_ptr<const Entry> entry(Symbols core) const;
  std::shared_ptr<const Anchor> anchor(Chunk chunk) const;
  std::vector<Occurrence> sample(std::span<const Chunk> chunks) const;
  std::vector<Chunk> chunks_of(Symbols core) const;

  const std::shared_ptr<const Bitext> bitext_;
  const SuffixArray suffix_array_;
  const Sampling sampling_;
  const std::size_t max_rules_;
  const std::vector<Span> hidden_;  // The source sentences of removed pairs, in order.
  mutable Cache<Entry> cache_;
  mutable Cache<Anchor> anchors_;
  mutable Cache<Labellings> labellings_;
};

}  // namespace chiasm
