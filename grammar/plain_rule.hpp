// A rule as the plain values that grammar/rule.py builds its Rule from.
#pragma once

#include <string>
#include <tuple>
#include <variant>

#include "grammar/rule_table.hpp"

namespace chiasm {

// A word, a nonterminal's place in the source from 0, or a sentence marker's id, negated.
using PlainSide = std::vector<std::variant<std::string_view, int>>;
using NamedValues = std::vector<std::pair<std::string, double>>;
// The left-hand side, the nonterminals' labels, the source, the target, the features and the links.
using PlainRule = std::tuple<std::string_view, std::vector<std::string_view>, PlainSide, PlainSide,
                             NamedValues, std::vector<std::pair<int, int>>>;

inline PlainRule to_plain(const Rule& rule, const Names& names) {
  PlainRule plain;
  auto& [lhs, labels, source, target, features, links] = plain;
  const auto word = [](Symbol symbol, const Vocabulary& words) -> PlainSide::value_type {
    if (is_marker(symbol)) return -symbol;
    return spelling(words, symbol);
  };
  lhs = spelling(names.labels, rule.lhs);
  for (Symbol symbol : rule.source) {
    source.push_back(is_nonterminal(symbol) ? int(labels.size())
                                            : word(symbol, names.source_words));
    if (is_nonterminal(symbol)) labels.push_back(spelling(names.labels, number_of(symbol)));
  }
  for (Symbol symbol : rule.target) {
    target.push_back(is_nonterminal(symbol) ? number_of(symbol) : word(symbol, names.target_words));
  }
  for (std::size_t i = 0; i < rule.features.size(); ++i) {
    features.emplace_back(spelling(names.features, rule.features[i]), rule.values[i]);
  }
  for (Link link : rule.links) links.emplace_back(link.source, link.target);
  return plain;
}

inline void add_plain(const PlainRule& plain, TableBuilder& builder) {
  const auto& [lhs_name, labels, plain_source, plain_target, plain_features, plain_links] = plain;
  Names& names = builder.names;
  const auto lhs = names.labels.add(lhs_name);
  const auto side = [&](const PlainSide& items, Vocabulary& words, auto number_of_slot) {
    std::vector<Symbol> symbols;
    for (const auto& item : items) {
      if (const int* slot = std::get_if<int>(&item)) {
        symbols.push_back(*slot < 0 ? -*slot : nonterminal(number_of_slot(*slot)));
      } else {
        symbols.push_back(words.add(std::get<std::string_view>(item)));
      }
    }
    return symbols;
  };
  const auto label = [&](int slot) { return names.labels.add(std::get<1>(plain).at(slot)); };
  const auto source = side(plain_source, names.source_words, label);
  const auto target = side(plain_target, names.target_words, std::identity());
  std::vector<FeatureId> features;
  std::vector<float> values;
  for (const auto& [name, value] : plain_features) {
    features.push_back(names.features.add(name));
    values.push_back(value);
  }
  std::vector<Link> links;
  for (const auto& [i, j] : plain_links) links.push_back({std::uint8_t(i), std::uint8_t(j)});
  builder.add({lhs, source, target, features, values, links});
}

}  // namespace chiasm
