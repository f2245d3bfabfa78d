#include "decoder/features/faithfulness.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>

namespace chiasm {
namespace {

// A binary search with no branch to mispredict. Null if the stem is not there.
const Faithfulness::Partner* find(std::span<const Faithfulness::Partner> partners,
                                  std::int32_t stem) {
  const Faithfulness::Partner* first = partners.data();
  for (std::size_t size = partners.size(); size > 1; size -= size / 2) {
    first += (first[size / 2].stem <= stem) * (size / 2);
  }
  return !partners.empty() && first->stem == stem ? first : nullptr;
}

}  // namespace

FaithfulnessView::FaithfulnessView(const Faithfulness& tables, const Names& names)
    : tables_(tables),
      count_(names.features.find("CountEF")),
      share_(names.features.find("EgivenFCoherent")),
      source_ids_(kFirstWord),
      forms_(kFirstWord) {
  for (WordId word = kFirstWord; word < std::ssize(names.source_words); ++word) {
    source_ids_.push_back(tables.source.find(names.source_words[word]));
  }
  for (WordId word = kFirstWord; word < std::ssize(names.target_words); ++word) {
    forms_.push_back(tables.forms[tables.target.find(names.target_words[word])]);
  }
}

FaithfulnessView::Costs FaithfulnessView::operator()(const Rule& rule, bool trusts_links) const {
  std::array<float, kMaxRuleSide> translated, accounted;
  std::fill_n(translated.begin(), rule.source.size(), 0);
  std::fill_n(accounted.begin(), rule.target.size(), 0);
  std::bitset<kMaxRuleSide> linked;
  for_each_link(rule, false, [&](auto i, auto j) {
    linked[i] = true;
    if (trusts_links) translated[i] = accounted[j] = INFINITY;
  });
  Costs costs;
  for (std::size_t i = 0; i < rule.source.size(); ++i) {
    if (rule.source[i] < kFirstWord) continue;
    const Faithfulness::Need* need = &tables_.needs[source_ids_[rule.source[i]]];
    const auto partners = slice(tables_.partners, need->first_partner, need[1].first_partner);
    for (std::size_t j = 0; j < rule.target.size(); ++j) {
      if (rule.target[j] < kFirstWord) continue;
      const std::int32_t stem = forms_[rule.target[j]].stem;
      const Faithfulness::Partner* found = find(partners, stem);
      if (!found) continue;
      translated[i] += found->translates, accounted[j] += found->accounts;
    }
    // Squared, so that a rarer translation costs far less than none.
    const float missing = std::clamp(need->partners - translated[i], 0.0f, 1.0f);
    costs.dropped += need->cost * missing * missing;
    if (!linked[i] && translated[i] == 0) costs.dropped += need->bare_cost;
  }
  for (std::size_t j = 0; j < rule.target.size(); ++j) {
    if (rule.target[j] < kFirstWord) continue;
    costs.invented += forms_[rule.target[j]].cost * std::max(1 - accounted[j], 0.0f);
  }
  if (costs.dropped == 0 && costs.invented == 0) return costs;
  const float doubt = 1 - idiom_share(rule);
  return {doubt * costs.dropped, doubt * costs.invented};
}

// A phrase that is often and nearly always translated so needs no word-for-word account, as with
// `il y a` and `there is`. A rule that was seen once may be a fault of the links.
float FaithfulnessView::idiom_share(const Rule& rule) const {
  float count = 1, share = 0;
  for (std::size_t i = 0; i < rule.values.size(); ++i) {
    if (rule.features[i] == count_) count = std::pow(10.0f, rule.values[i]) - 1;
    if (rule.features[i] == share_) share = std::pow(10.0f, -rule.values[i]);
  }
  return std::clamp(share * (count - 1) / (count + 1), 0.0f, 1.0f);
}

}  // namespace chiasm
