#include "decoder/search/hypotheses.hpp"

namespace chiasm {
namespace {

// The nodes whose words open the output in every derivation, such as the glue's. They are scored
// after <s> from the first, which makes their scores exact and lets more hypotheses recombine.
std::vector<char> sentence_initial(const Hypergraph& forest) {
  std::vector<char> initial(forest.nodes.size(), true);
  for (const Bundle& bundle : forest.bundles | std::views::reverse) {
    int leading = bundle.head == forest.goal() ? 0 : -1;
    if (bundle.rules && bundle.rules->rank <= 2) leading = bundle.rules->leading;
    for (int i = 0; i < 2 && bundle.tails[i] != kNoNode; ++i) {
      if (i != leading || !initial[bundle.head]) initial[bundle.tails[i]] = false;
    }
  }
  return initial;
}

}  // namespace

Hypotheses::Hypotheses(const Hypergraph& forest, const Scorer& scorer)
    : forest_(forest), initial_(sentence_initial(forest)), lm_count_(scorer.lms.size()) {
  for (const LmFeature& lm : scorer.lms) {
    lms_.push_back({JoinCache(*lm.model), scorer.weight(lm), lm.model->sentence_start(),
                    lm.model->fragment(kSentenceEnd)});
  }
}

// With no rule, the head is the goal, which ends the sentence, or else a partial node, which only
// collects children whose order is not yet known.
Candidate Hypotheses::propose(Cell cell) {
  const Bundle& bundle = forest_.bundles[cell.bundle];
  const RuleList* rules = bundle.rules;
  const bool is_goal = !rules && bundle.head == forest_.goal();
  const bool starts = needs_start(bundle);
  unpack(cell.tails, rules ? rules->rank : 0);

  double score = bundle.score_with(cell.option);
  for (NodeId tail : cell.tails) score += tail == kNoNode ? 0 : scores_[tail];
  for (std::size_t lm = 0; lm < lm_count_; ++lm) {
    Concatenation words(lms_[lm].joins);
    if (starts) words.append(lms_[lm].start);
    if (rules) {
      const Run* runs = rules->runs_of(cell.option, lm, lm_count_);
      words.append(runs[0].words);
      for (const Run& run : std::span(runs + 1, rules->rank)) {
        words.append(row(states_, children_[run.after])[lm]);
        words.append(run.words);
      }
    } else if (is_goal) {
      words.append(row(states_, children_[0])[lm]);
      words.append(lms_[lm].end);
    }
    score += lms_[lm].weight * words.log_prob();
    log_probs_.push_back(words.log_prob());
    proposed_states_.push_back(is_goal ? State{} : words.state());
  }
  proposals_.emplace_back(cell, score);
  return Candidate(score, proposals_.size() - 1);
}

void Hypotheses::keep(Candidate candidate) {
  scores_.push_back(proposals_[candidate.id()].score);
  tails_.push_back(cell(candidate).tails);
  for (const State& state : states(candidate)) states_.push_back(state);
}

void Hypotheses::finish_node() {
  firsts_.push_back(size());
  proposals_.clear(), proposed_states_.clear(), log_probs_.clear();
}

// Whether the head begins with <s>, and no tail brings it.
bool Hypotheses::needs_start(const Bundle& bundle) const {
  const auto brings_it = [&](NodeId tail) { return tail != kNoNode && initial_[tail]; };
  return initial_[bundle.head] && !brings_it(bundle.tails[0]) && !brings_it(bundle.tails[1]);
}

// Lists the hypothesis under each nonterminal, looking through partial nodes.
void Hypotheses::unpack(Tails tails, int rank) {
  for (; rank > 2; tails = tails_[tails[0]]) children_[--rank] = tails[1];
  children_[0] = tails[0], children_[1] = tails[1];
}

}  // namespace chiasm
