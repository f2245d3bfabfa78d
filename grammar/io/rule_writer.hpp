#pragma once

#include <string>

#include "grammar/io/syntax.hpp"
#include "grammar/rule.hpp"

namespace chiasm {

// Writes rules so that RuleReader, and the syntax's own decoder, read back the same values.
class RuleWriter {
 public:
  // The `dense` features are written first, in that order and without names.
  // Moses needs `links_nonterminals`, and the others allow it.
  RuleWriter(const Names& names, Syntax syntax, std::vector<FeatureId> dense = {},
             bool links_nonterminals = false)
      : names_(names),
        syntax_(syntax),
        dense_(std::move(dense)),
        links_nonterminals_(links_nonterminals) {}

  // Appends one line, or throws if the syntax has no way to say the rule.
  void write(const Rule& rule, std::string& out) const {
    return syntax_ == Syntax::kMoses ? write_moses(rule, out) : write_hiero(rule, out);
  }

 private:
  void write_hiero(const Rule& rule, std::string& out) const;
  void write_moses(const Rule& rule, std::string& out) const;
  void write_side(const Rule& rule, bool is_source, std::string& out) const;
  void write_dense(const Rule& rule, std::string& out) const;
  void write_named(const Rule& rule, std::string& out) const;
  void write_links(const Rule& rule, std::string& out) const;
  std::string_view label(LabelId id) const;

  const Names& names_;
  const Syntax syntax_;
  const std::vector<FeatureId> dense_;
  const bool links_nonterminals_;
};

}  // namespace chiasm
