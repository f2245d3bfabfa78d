// Parses the start of a translation with its source's forest, a word at a time.
//
// It is Earley's algorithm with Stolcke's (1995) prefix probabilities, over the forest as a
// probabilistic grammar. So that any prefix has a parse, a typed word may be inserted or may
// replace a rule's, and a rule's word may be deleted (Ortiz-Martínez 2011, on error-correcting
// completion). Invariant: an item's `forward` sums all the derivations that reach it by the words
// read so far.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>

#include "decoder/forest/hypergraph.hpp"

namespace chiasm {

// The edge features of `intersected`: the cost of edits, and the rules' words that were read.
inline constexpr char kTypedEdits[] = "TypedEdits", kTypedWords[] = "TypedWords";

// `scale` turns scores into nats. The others are in nats.
struct PrefixSettings {
  float scale, deletion, substitution, beam;
};

// It is valid while its forest lives.
class PrefixParser {
 public:
  // Placeholders all look alike in rules, so `spellings` has the text of each by its constraint.
  using Spellings = std::unordered_map<std::uint32_t, std::string>;
  PrefixParser(const Hypergraph& forest, PrefixSettings settings, Spellings spellings);

  // `insertion` is the cost of a word that no rule writes. With none, the word must be a rule's
  // own, and so one of `next_words`.
  void push(const std::string& word, std::optional<float> insertion);
  void truncate(std::size_t words);

  // Each word that can come next, with its log probability without the language models' part.
  // The empty word is the end.
  std::unordered_map<std::string_view, float> next_words() const;

  // The forest of the likely derivations that start with the words read, or that are just those.
  Hypergraph intersected(bool is_whole) const;

 private:
  // The best way to an item. Its children are places in `closed_`.
  struct Trace {
    float score, edits = 0;
    int words = 0;
    Tails children = kNoTails;
  };
  // An edge whose target side is read up to `dot`, from the position `origin` on.
  struct Item {
    std::uint32_t bundle, option, dot, origin;
    float forward, inner;
    Trace best;
  };
  struct Column {
    // The items that have just read a word, and those that a word may follow.
    std::vector<Item> scanned, ready;
    std::unordered_map<NodeId, std::vector<Item>> waiting;
    std::size_t closed_before;
  };

  Symbols symbols(const Item& item) const;
  NodeId head(const Item& item) const { return forest_.bundles[item.bundle].head; }
  NodeId tail(const Item& item, Symbol symbol) const;
  const std::string* placeholder(const Item& item) const;
  std::string_view spelling(const Item& item) const;
  float estimate(const Item& item) const;
  float log_probability(std::uint32_t bundle, std::uint32_t option) const;

  Item started(std::uint32_t bundle, std::uint32_t option, float forward) const;
  Item after_word(Item item, float gain, float cost) const;
  Item after_node(Item item, NodeId closed) const;
  Item after_deletion(const Item& item) const;

  void fill(Column& column);
  void complete(Column& column, float floor);
  void predict(Column& column, float floor);
  bool list(Column& column, const Item& item) const;

  const Hypergraph& forest_;
  const PrefixSettings settings_;
  const Spellings spellings_;
  // By node, its inside score. By bundle, the log probability of its likeliest edge.
  std::vector<float> inside_, likeliest_;
  // Each is a node over some words, as its best item. Node n over no word is the n-th.
  std::vector<Item> closed_;
  std::vector<Column> columns_;
};

}  // namespace chiasm
