#include "decoder/features/preferences.hpp"

#include <cmath>

namespace chiasm {
namespace {

// The most that a child's labels are trusted, and the most that a rare label's match may count.
constexpr float kTrust = 0.9, kLargestFactor = 30;

}  // namespace

// A rule that was seen once says less about its label.
float Preferences::Node::factor(std::uint16_t label, float share) const {
  const auto found = std::ranges::lower_bound(labels, std::pair(label, 0.0f));
  const float probability = found != labels.end() && found->first == label ? found->second : 0;
  const float trust = kTrust * count / (count + 1);
  return 1 - trust + trust * std::min(probability / share, kLargestFactor);
}

double Preferences::match(std::span<const Step> steps) {
  nodes_.assign(steps.size(), {});
  double total = 0;
  for (std::size_t step = steps.size(); step-- > 0;) {
    const auto* index = dynamic_cast<const CorpusIndex*>(&steps[step].grammar->source());
    if (!index) continue;
    Node& node = nodes_[step];
    float sum = 0;
    for (const auto& [rule, labels, count] : labellings(*index, steps[step].rule)) {
      float weight = count;
      std::size_t gap = 1;
      for (auto child = step + 1; child < steps[step].end; child = steps[child].end, ++gap) {
        weight *= nodes_[child].factor(labels[gap], index->bitext().labels.shares[labels[gap]]);
      }
      if (node.labels.empty() || node.labels.back().first != labels[0]) {
        node.labels.emplace_back(labels[0], 0);
      }
      node.labels.back().second += weight, node.count += count, sum += weight;
    }
    for (auto& label : node.labels) label.second /= sum;
    if (node.count > 0) total += std::log10(sum / node.count);
  }
  require_intact(std::isfinite(total));
  return total;
}

std::vector<std::string_view> Preferences::labels(std::span<const Step> steps) {
  match(steps);
  std::vector<std::string_view> names;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const auto& own = nodes_[step].labels;
    const auto best = std::ranges::max_element(own, {}, [](auto& label) { return label.second; });
    names.push_back(spelling(steps[step].grammar->names().labels,
                             own.empty() ? steps[step].rule.lhs : best->first));
  }
  return names;
}

std::span<const Labelling> Preferences::labellings(const CorpusIndex& index, const Rule& rule) {
  const Hash source = hash_range(rule.source, std::bit_cast<std::uintptr_t>(&index));
  const auto [entry, is_new] = labellings_.try_emplace(hash_range(rule.target, combine(source, 0)));
  if (is_new) entry->second = index.labellings(rule.source, rule.target);
  return entry->second;
}

}  // namespace chiasm
