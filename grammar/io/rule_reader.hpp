#pragma once

#include <string>

#include "grammar/io/syntax.hpp"
#include "grammar/rule.hpp"

namespace chiasm {

struct ReaderOptions {
  std::string file;  // For messages.
  Syntax syntax;
  std::string dense_prefix;   // An unnamed value is called this and its place.
  std::string sparse_prefix;  // Goes before the name of a Moses sparse feature.
  int dense_count = -1;       // How many scores a Moses rule must have, if that is known.
};

// Reads the lines of a grammar in the syntax of cdec, Joshua or Moses, and gives each value the
// meaning that it has in that decoder: as written, negated, or as the log of a probability.
class RuleReader {
 public:
  RuleReader(ReaderOptions options, Names& names) : options_(std::move(options)), names_(names) {}

  // The rule on the file's next line, valid until the next call. Empty for a blank or a comment.
  std::optional<Rule> read(std::string_view line);

 private:
  using Tokens = std::span<const std::string_view>;

  Tokens field(std::size_t number) const;
  void read_hiero_sides();
  void read_hiero_features(Tokens tokens);
  void read_moses_sides();
  void read_moses_features(Tokens scores, Tokens sparse);
  void read_links(Tokens tokens);
  void check_pairing() const;

  Symbol word(std::string_view token, Vocabulary& words) const;
  double number(std::string_view token) const;
  void add_dense(std::size_t place, double value);
  [[noreturn]] void fail_on_label(std::string_view token) const;
  [[noreturn]] void fail(const std::string& problem) const;

  const ReaderOptions options_;
  Names& names_;
  std::size_t line_number_ = 0;
  std::vector<FeatureId> dense_features_;

  std::vector<std::string_view> tokens_;
  std::vector<Tokens> fields_;
  LabelId lhs_ = 0;
  std::vector<LabelId> labels_;  // Of the source nonterminals, in order.
  std::vector<Symbol> source_, target_;
  std::vector<FeatureId> features_;
  std::vector<float> values_;
  std::vector<Link> links_;
};

}  // namespace chiasm
