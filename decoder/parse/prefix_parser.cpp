#include "decoder/parse/prefix_parser.hpp"

#include <cmath>
#include <map>

#include "base/errors.hpp"
#include "base/interrupts.hpp"
#include "base/log_sum.hpp"
#include "decoder/parse/cycles.hpp"

namespace chiasm {
namespace {

constexpr std::size_t kMostScanned = 2000;
constexpr Symbol kGoalSymbols[] = {nonterminal(0)};
// No placeholder may be lost, whatever else is typed in its place.
constexpr float kLostPlaceholder = 30;

// The share of the longer word's bytes that both words start or end with, if they are several.
float shared_bytes(std::string_view a, std::string_view b) {
  const auto same = [](char x, char y) { return (x | ' ') == (y | ' '); };
  const auto start = std::ranges::mismatch(a, b, same).in1 - a.begin();
  const auto end =
      std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend(), same).first - a.rbegin();
  const float shared = std::max(start, end > 3 ? end : 0);
  return shared < 2 ? 0 : shared / (std::max(a.size(), b.size()) + 1);
}

}  // namespace

PrefixParser::PrefixParser(const Hypergraph& forest, PrefixSettings settings, Spellings spellings)
    : forest_(forest),
      settings_(settings),
      spellings_(std::move(spellings)),
      inside_(forest.nodes.size()),
      likeliest_(forest.bundles.size(), -INFINITY),
      columns_(1) {
  InterruptPoll poll;
  for (NodeId node = 0; node <= forest.goal(); ++node) {
    if (forest.is_partial(node)) {
      throw InputError("Completion takes rules with up to two nonterminals. Split the others.");
    }
    float total = -INFINITY, deleted = -INFINITY;
    Item empty{};
    empty.best.score = -INFINITY;
    for (auto bundle = forest.starts[node]; bundle < forest.starts[node + 1]; ++bundle, poll()) {
      for (auto option = forest.bundles[bundle].first; option < forest.bundles[bundle].last;
           ++option) {
        Item item = started(bundle, option, 0);
        total = log_sum(total, item.inner);
        likeliest_[bundle] = std::max(likeliest_[bundle], item.inner);
        const auto size = symbols(item).size();
        while (item.dot < size) item = after_deletion(item);
        deleted = log_sum(deleted, item.inner);
        if (item.best.score > empty.best.score) empty = item;
      }
    }
    // The node's edges were scored while its inside score was 0.
    for (auto at = forest.starts[node]; at < forest.starts[node + 1]; ++at) likeliest_[at] -= total;
    inside_[node] = total;
    empty.inner = deleted - total, empty.best.score -= total;
    closed_.push_back(empty);
  }
  fill(columns_[0]);
}

Symbols PrefixParser::symbols(const Item& item) const {
  const RuleList* rules = forest_.bundles[item.bundle].rules;
  return rules ? rules->rule(item.option).target : kGoalSymbols;
}

NodeId PrefixParser::tail(const Item& item, Symbol symbol) const {
  return forest_.bundles[item.bundle].tails[number_of(symbol)];
}

// The text of the word after the dot, if that is a placeholder.
const std::string* PrefixParser::placeholder(const Item& item) const {
  if (spellings_.empty()) return nullptr;
  for (const Placement& own : forest_.bundles[item.bundle].rules->placements_of(item.option)) {
    const auto found = spellings_.find(own.constraint);
    if (own.place == item.dot && found != spellings_.end()) return &found->second;
  }
  return nullptr;
}

std::string_view PrefixParser::spelling(const Item& item) const {
  if (const std::string* own = placeholder(item)) return *own;
  const Names& names = forest_.bundles[item.bundle].rules->grammar().names();
  return names.target_words[symbols(item)[item.dot]];
}

// One word's share of what the language models are expected to give its rule. A typed word scores
// the same in every derivation, so it gets that back.
float PrefixParser::estimate(const Item& item) const {
  const RuleList& rules = *forest_.bundles[item.bundle].rules;
  const RuleList::Option& own = rules.options[item.option];
  return settings_.scale * (own.estimate - own.score) / (symbols(item).size() - rules.rank);
}

float PrefixParser::log_probability(std::uint32_t bundle, std::uint32_t option) const {
  const Bundle& own = forest_.bundles[bundle];
  float score =
      settings_.scale * (own.score + (own.rules ? own.rules->options[option].estimate : 0));
  for (NodeId tail : own.tails) score += tail == kNoNode ? 0 : inside_[tail];
  return score - inside_[own.head];
}

PrefixParser::Item PrefixParser::started(std::uint32_t bundle, std::uint32_t option,
                                         float forward) const {
  const float own = log_probability(bundle, option);
  return {bundle, option, 0, std::uint32_t(columns_.size() - 1), forward + own, own, {own}};
}

PrefixParser::Item PrefixParser::after_word(Item item, float gain, float cost) const {
  for (float* score : {&item.forward, &item.inner, &item.best.score}) *score += gain - cost;
  item.best.edits += cost;
  ++item.best.words, ++item.dot;
  return item;
}

PrefixParser::Item PrefixParser::after_node(Item item, NodeId closed) const {
  item.forward += closed_[closed].inner;
  item.inner += closed_[closed].inner;
  item.best.score += closed_[closed].best.score;
  item.best.children[number_of(symbols(item)[item.dot++])] = closed;
  return item;
}

PrefixParser::Item PrefixParser::after_deletion(const Item& item) const {
  const Symbol next = symbols(item)[item.dot];
  if (is_nonterminal(next)) return after_node(item, tail(item, next));
  return after_word(item, 0, placeholder(item) ? kLostPlaceholder : settings_.deletion);
}

void PrefixParser::push(const std::string& word, std::optional<float> insertion) {
  std::vector<Item> all;
  for (const Item& item : columns_.back().ready) {
    if (insertion) {
      Item& inserted = all.emplace_back(after_word(item, 0, *insertion));
      --inserted.best.words, --inserted.dot;
    }
    if (item.dot == symbols(item).size()) continue;
    if (const std::string_view own = spelling(item); own == word) {
      all.push_back(after_word(item, -estimate(item), 0));
    } else if (insertion) {
      const float cost = settings_.substitution * (1 - shared_bytes(own, word));
      all.push_back(after_word(item, -estimate(item), placeholder(item) ? kLostPlaceholder : cost));
    }
  }
  if (all.empty()) throw std::invalid_argument("No rule has this word here.");
  std::ranges::stable_sort(all, std::greater(), &Item::forward);
  all.resize(std::min(all.size(), kMostScanned));
  std::erase_if(all, [floor = all[0].forward - settings_.beam](const Item& own) {
    return own.forward < floor;
  });
  columns_.push_back({std::move(all), {}, {}, closed_.size()});
  fill(columns_.back());
}

void PrefixParser::truncate(std::size_t words) {
  if (words + 1 >= columns_.size()) return;
  closed_.resize(columns_[words + 1].closed_before);
  columns_.resize(words + 1);
}

// The beam widens until some word can follow.
void PrefixParser::fill(Column& column) {
  float floor = column.scanned.empty() ? 0 : column.scanned[0].forward;
  while (column.ready.empty()) {
    column.waiting.clear();
    complete(column, floor -= settings_.beam);
    predict(column, floor);
  }
}

// Lists an item under what it needs next. False if it has nothing left to read.
bool PrefixParser::list(Column& column, const Item& item) const {
  const Symbols own = symbols(item);
  if (item.dot < own.size() && is_nonterminal(own[item.dot])) {
    column.waiting[tail(item, own[item.dot])].push_back(item);
  } else if (item.dot < own.size() || head(item) == forest_.goal()) {
    column.ready.push_back(item);
  }
  return item.dot < own.size();
}

// Items take their turns by head and then by dot, so each has all its ways before it is used.
// A node's finished items have one key, after all its others.
void PrefixParser::complete(Column& column, float floor) {
  std::map<std::tuple<NodeId, std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>, Item>
      agenda;
  const auto add = [&](const Item& item) {
    if (item.forward < floor) return;
    const bool is_done = item.dot == symbols(item).size();
    const auto key = is_done
                         ? std::tuple(head(item), UINT32_MAX, item.origin, 0u, 0u)
                         : std::tuple(head(item), item.dot, item.origin, item.bundle, item.option);
    if (const auto [entry, is_new] = agenda.try_emplace(key, item); !is_new) {
      Item& old = entry->second;
      const float forward = log_sum(old.forward, item.forward),
                  inner = log_sum(old.inner, item.inner);
      if (item.best.score > old.best.score) old = item;
      old.forward = forward, old.inner = inner;
    }
  };
  std::ranges::for_each(column.scanned, add);
  for (InterruptPoll poll; !agenda.empty(); poll()) {
    const Item item = agenda.extract(agenda.begin()).mapped();
    if (list(column, item)) {
      add(after_deletion(item));
    } else if (head(item) != forest_.goal()) {
      closed_.push_back(item);
      for (const Item& parent : columns_[item.origin].waiting.at(head(item))) {
        add(after_node(parent, closed_.size() - 1));
      }
    }
  }
}

// From the goal down, so that a node knows all that waits for it. An item that deletes all its
// words ends here, since its parent can skip the node.
void PrefixParser::predict(Column& column, float floor) {
  InterruptPoll poll;
  for (NodeId node = forest_.goal(); node >= 0; --node) {
    float forward = node == forest_.goal() && columns_.size() == 1 ? 0 : -INFINITY;
    if (const auto found = column.waiting.find(node); found != column.waiting.end()) {
      for (const Item& parent : found->second) forward = log_sum(forward, parent.forward);
    }
    for (auto at = forest_.starts[node]; forward >= floor && at < forest_.starts[node + 1]; ++at) {
      if (poll(), forward + likeliest_[at] < floor) continue;
      for (auto option = forest_.bundles[at].first; option < forest_.bundles[at].last; ++option) {
        Item item = started(at, option, forward);
        while (item.forward >= floor && list(column, item)) item = after_deletion(item);
      }
    }
  }
}

std::unordered_map<std::string_view, float> PrefixParser::next_words() const {
  std::unordered_map<std::string_view, float> words;
  for (const Item& item : columns_.back().ready) {
    const bool is_end = item.dot == symbols(item).size();
    float& total = words.try_emplace(is_end ? "" : spelling(item), -INFINITY).first->second;
    total = log_sum(total, item.forward - (is_end ? 0 : estimate(item)));
  }
  return words;
}

// A node is closed if all its words are typed, open if it has the last typed word, and otherwise
// as it was. An open node's edges are the items that read that word, or that wait for an open node.
Hypergraph PrefixParser::intersected(bool is_whole) const {
  Hypergraph result = forest_;
  const FeatureId edits = result.tables.features.add(kTypedEdits);
  const FeatureId words = result.tables.features.add(kTypedWords);
  std::unordered_map<NodeId, NodeId> copy_of_closed;
  const auto edge_of = [&](const auto& self, const Item& item) -> Bundle {
    Bundle edge = forest_.bundles[item.bundle];
    edge.first = item.option, edge.last = item.option + 1;
    edge.score -= item.best.edits / settings_.scale;
    edge.features = result.tables.prepend(edits, item.best.edits / settings_.scale, edge.features);
    edge.features = result.tables.prepend(words, item.best.words, edge.features);
    for (int i = 0; i < 2; ++i) {
      const NodeId closed = item.best.children[i];
      if (closed == kNoNode) continue;
      if (!copy_of_closed.contains(closed)) {
        Bundle child = self(self, closed_[closed]);
        result.nodes.push_back(forest_.nodes[child.head]);
        child.head = copy_of_closed[closed] = result.goal();
        result.bundles.push_back(child);
      }
      edge.tails[i] = copy_of_closed[closed];
    }
    return edge;
  };

  struct Open {
    std::vector<Bundle> edges;
    float inner = -INFINITY;
  };
  std::map<std::pair<NodeId, std::uint32_t>, Open> open;
  const auto add = [&](const Item& item, float inner) -> Bundle& {
    Open& own = open[{head(item), item.origin}];
    own.inner = log_sum(own.inner, inner);
    return own.edges.emplace_back(edge_of(edge_of, item));
  };
  const Column& last = columns_.back();
  const float floor = last.scanned.at(0).forward - settings_.beam / 2;
  for (const Item& item : is_whole ? last.ready : last.scanned) {
    if (is_whole ? item.dot == symbols(item).size() : item.forward >= floor) add(item, item.inner);
  }
  if (open.empty()) return {};
  for (auto& [key, own] : open) {
    result.nodes.push_back(forest_.nodes[key.first]);
    const NodeId node = result.goal();
    for (Bundle& edge : own.edges) edge.head = node, result.bundles.push_back(edge);
    if (key.first == forest_.goal()) break;
    const auto& parents = columns_[key.second].waiting.at(key.first);
    const float best = std::ranges::max(parents, {}, &Item::forward).forward;
    for (const Item& parent : parents) {
      if (parent.forward < std::min(best, floor - own.inner)) continue;
      add(parent, parent.inner + own.inner).tails[number_of(symbols(parent)[parent.dot])] = node;
    }
  }
  result.sort_bundles();
  return unroll(result, 0);
}

}  // namespace chiasm
