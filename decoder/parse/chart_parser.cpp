#include "decoder/parse/chart_parser.hpp"

#include "base/flat_map.hpp"
#include "base/interrupts.hpp"
#include "decoder/limits.hpp"
#include "decoder/parse/pattern_walk.hpp"

namespace chiasm {
namespace {

constexpr Position kUnreachable = UINT32_MAX / 2;
constexpr auto kRemedy = "Shorten or prune the input, or lower --max-span.";

class ChartParser {
 public:
  ChartParser(const Lattice& input, const Scorer& scorer,
              std::shared_ptr<SymbolTables::Rules> rules, ConstraintFilter filter)
      : input_(input),
        arena_(rules->groups.arena),
        filter_(std::move(filter)),
        scorer_(scorer),
        patterns_(*rules, scorer, input.words, chart_.tables.labels),
        items_to_(input.end() + 1),
        nodes_from_(input.end() + 1) {
    chart_.tables.rules = std::move(rules);
  }

  Hypergraph parse(std::string_view goal) {
    for (start_ = input_.end() + 1; start_-- > 0;) {
      if (!filter_.is_inside(start_)) parse_from_start();
    }
    const NodeId top = chart_.nodes.size();
    const std::size_t below_top = chart_.bundles.size();
    for (NodeId node : nodes_from_[0]) {
      const auto [label, span, target_span] = chart_.nodes[node];
      if (span.end == input_.end() && (goal.empty() || chart_.tables.labels[label] == goal)) {
        chart_.bundles.push_back({top, {node, kNoNode}});
      }
    }
    if (chart_.bundles.size() == below_top) return {};
    chart_.nodes.push_back({kGoal, {0, input_.end()}});
    chart_.sort_bundles();
    return std::move(chart_);
  }

 private:
  // A pattern found from `start_` to some end.
  struct Item {
    PatternId pattern;
    Tails tails = kNoTails;
    FeatureList features = kNoFeatures;
    double score = 0;
    Marks marks = kNoMarks;
  };

  void parse_from_start() {
    measure_spans();
    waiting_.clear();
    for (PatternId root : patterns_.roots()) items_to_[start_].push_back({root});
    for (end_ = start_; end_ <= input_.end(); ++end_) {
      cell_.clear();
      auto& items = items_to_[end_];
      for (std::size_t i = 0; i < items.size(); ++i) advance(items[i]);  // May add to `items`.
      items.clear();
    }
  }

  // A span's length is the fewest arcs that cross it, so a wider span of a lattice may be shorter.
  void measure_spans() {
    length_.assign(input_.end() + 1, kUnreachable);
    length_[start_] = 0;
    for (Position from = start_; from < input_.end(); ++from) {
      for (const auto& arc : input_.arcs_from[from]) {
        length_[arc.to] = std::min(length_[arc.to], length_[from] + 1);
      }
    }
    least_length_ = length_;
    for (Position end = input_.end(); end > start_; --end) {
      least_length_[end - 1] = std::min(least_length_[end - 1], least_length_[end]);
    }
  }

  bool fits(const GrammarSettings& settings, Position length) const {
    return length <= settings.max_span && (start_ == 0 || !settings.anchored);
  }

  // Applies the item's rules, and extends it by each word or node that starts where it ends.
  void advance(Item item) {
    poll_();
    const PatternWalk::Pattern pattern = patterns_[item.pattern];
    const GrammarSettings& settings = pattern.grammar->settings();
    const bool exempt = settings.unary_anywhere && pattern.is_unary();
    const bool is_inside = filter_.is_inside(end_);
    if (pattern.match.rules > 0 && !is_inside && (exempt || fits(settings, length_[end_])))
      complete(item);

    for (const auto& arc : input_.arcs_from[end_]) {
      if (fits(settings, least_length_[arc.to])) take_word(item, arc);
    }
    if (!pattern.match.takes_nonterminal || is_inside) return;
    if (item.tails[1] != kNoNode && !pack(item)) return;
    if (end_ == start_) waiting_.push_back(item);
    for (NodeId node : nodes_from_[end_]) {
      if (!take_node(item, node)) break;  // The later nodes are wider.
    }
  }

  void take_word(Item item, const Lattice::Arc& arc) {
    if ((item.pattern = patterns_.extend(item.pattern, arc.word)) == kNoPattern) return;
    item.marks = filter_.after_word(item.marks, patterns_[item.pattern].size - 1, end_);
    for (const auto& [name, value] : arc.features) {
      item.features = chart_.tables.prepend(chart_.tables.features.add(name), value, item.features);
      item.score += scorer_.weight(name) * value;
    }
    put(item, arc.to);
  }

  void put(const Item& item, Position end) {
    require_small(++items_, kRemedy);
    items_to_[end].push_back(item);
  }

  // False if the node lies beyond the grammar's span limit.
  bool take_node(Item item, NodeId node) {
    const auto [label, span, target_span] = chart_.nodes[node];
    const auto& pattern = patterns_[item.pattern];
    const GrammarSettings& settings = pattern.grammar->settings();
    const bool exempt = settings.unary_anywhere && pattern.size == 0;
    if (!exempt && !fits(settings, least_length_[span.end])) return false;
    item.marks = filter_.after_node(item.marks, pattern.size, span);
    item.pattern = patterns_.extend(item.pattern, nonterminal(label));
    item.tails[item.tails[0] != kNoNode] = node;
    if (item.pattern != kNoPattern) put(item, span.end);
    return true;
  }

  // A bundle for each left-hand side. A new node may be the first symbol of a waiting item.
  void complete(const Item& item) {
    for (const RuleList& all : patterns_.rules(item.pattern).lists) {
      const RuleList* rules = filter_.obeying(all, item.marks, arena_);
      if (!rules) continue;
      const LabelId label = patterns_.label_of(item.pattern, all);
      const auto [node, is_new] = node_for(label, label);
      const std::uint32_t options = rules->options.size();
      chart_.bundles.push_back({node, item.tails, item.features, item.score, rules, 0, options});
      if (!is_new) continue;
      nodes_from_[start_].push_back(node);
      for (const Item& waiting : waiting_) take_node(waiting, node);
    }
    require_small(chart_.bundles.size(), kRemedy);
  }

  // Makes room for a third tail. The first item with this pattern, span and marks goes on for all.
  bool pack(Item& item) {
    const auto [node, is_new] = node_for(pair_key(item.marks + 1, item.pattern), kPartial);
    chart_.bundles.push_back({node, item.tails, item.features, item.score});
    item = {item.pattern, {node, kNoNode}, kNoFeatures, 0, item.marks};
    return is_new;
  }

  // The key is a label, or for a partial node a number that no label can be.
  std::pair<NodeId, bool> node_for(std::uint64_t key, LabelId label) {
    const auto [node, is_new] = cell_.try_emplace(key, chart_.nodes.size());
    if (is_new) chart_.nodes.push_back({label, {start_, end_}});
    return {node, is_new};
  }

  const Lattice& input_;
  Arena& arena_;
  ConstraintFilter filter_;
  const Scorer& scorer_;
  Hypergraph chart_;
  PatternWalk patterns_;
  InterruptPoll poll_;

  Position start_ = 0, end_ = 0;
  std::size_t items_ = 0;
  std::vector<Position> length_, least_length_;  // To each end, and to any from there on.
  std::vector<std::vector<Item>> items_to_;
  std::vector<Item> waiting_;                    // Items that still want a node from `start_`.
  std::vector<std::vector<NodeId>> nodes_from_;  // In the order of their ends.
  FlatMap<NodeId> cell_;                         // The nodes from `start_` to `end_`.
};

}  // namespace

Hypergraph parse_source(const Lattice& input, std::string_view goal, const Scorer& scorer,
                        std::vector<std::shared_ptr<const ScoredGrammar>> grammars,
                        std::vector<Constraint> constraints, Reserved reserved) {
  auto rules = std::make_shared<SymbolTables::Rules>();
  rules->grammars = std::move(grammars);
  ConstraintFilter filter(std::move(constraints), std::move(reserved), input.end());
  return ChartParser(input, scorer, std::move(rules), std::move(filter)).parse(goal);
}

}  // namespace chiasm
