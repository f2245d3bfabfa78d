#include "grammar/io/rule_reader.hpp"

#include <cmath>
#include <limits>

namespace chiasm {
namespace {

// A target nonterminal of a Moses rule, until a link names its partner.
constexpr Symbol kUnpaired = nonterminal(kMaxRuleSide);

}  // namespace

std::optional<Rule> RuleReader::read(std::string_view line) {
  ++line_number_;
  split_on_blanks(line, tokens_);
  fields_.clear();
  for (auto begin = tokens_.begin();;) {
    const auto end = std::find(begin, tokens_.end(), kSeparator);
    fields_.emplace_back(begin, end);
    if (end == tokens_.end()) break;
    begin = end + 1;
  }
  const bool moses = options_.syntax == Syntax::kMoses;
  // A Moses rule may start with the word '#'.
  if (tokens_.empty() || (tokens_[0].starts_with('#') && (!moses || fields_.size() == 1))) {
    return std::nullopt;
  }
  if (fields_.size() < 3) {
    fail(moses ? "too few fields. Write 'source [X] ||| target [X] ||| scores ||| links'"
               : "too few fields. Write '[X] ||| source ||| target ||| features'");
  }
  labels_.clear(), source_.clear(), target_.clear();
  features_.clear(), values_.clear(), links_.clear();
  if (moses) {
    read_moses_sides();
    read_moses_features(field(2), field(5));
  } else {
    read_hiero_sides();
    read_hiero_features(field(3));
  }
  if (source_.empty() && target_.empty()) {
    fail("both sides of the rule are empty. Give one of them a word");
  }
  if (std::max(source_.size(), target_.size()) > kMaxRuleSide) {
    fail("a side of the rule has more than 255 symbols. Split the rule");
  }
  read_links(field(moses ? 3 : 4));
  check_pairing();
  return Rule{lhs_, source_, target_, features_, values_, links_};
}

RuleReader::Tokens RuleReader::field(std::size_t number) const {
  return number < fields_.size() ? fields_[number] : Tokens{};
}

void RuleReader::read_hiero_sides() {
  const Syntax syntax = options_.syntax;
  const auto lhs = field(0).size() == 1 ? parse_bracketed(field(0)[0], syntax) : std::nullopt;
  if (!lhs) {
    fail(
        "the first field is not one label such as [X]. If this is a Moses table, name that "
        "syntax with --grammar-format moses");
  }
  lhs_ = names_.labels.add(lhs->label);

  for (auto token : field(1)) {
    const auto slot = parse_bracketed(token, syntax);
    if (!slot) {
      source_.push_back(word(token, names_.source_words));
      continue;
    }
    labels_.push_back(names_.labels.add(slot->label));
    source_.push_back(nonterminal(labels_.back()));
    if (syntax == Syntax::kCdec && slot->index && slot->index != std::ssize(labels_)) {
      fail(quoted(token) + " is out of order. Number source nonterminals 1, 2, ... from the left");
    }
  }

  for (auto token : field(2)) {
    const auto slot = parse_bracketed(token, syntax);
    if (!slot) {
      target_.push_back(word(token, names_.target_words));
      continue;
    }
    auto index = slot->index ? slot->index : parse_number<int>(slot->label);
    if (index && !slot->index && syntax == Syntax::kJoshua) {
      fail(quoted(token) + " is cdec's syntax, not Joshua's. Use --grammar-format cdec");
    }
    if (!index || *index < 1 || *index > std::ssize(labels_)) {
      fail(quoted(token) + " is not paired with a source nonterminal. Give it the number of one, " +
           "as in [X,1], or write \\" + std::string(token) + " if it is a word");
    }
    if (syntax == Syntax::kCdec && slot->index &&
        names_.labels[labels_[*index - 1]] != slot->label) {
      fail_on_label(token);
    }
    target_.push_back(nonterminal(*index - 1));
  }
}

void RuleReader::read_hiero_features(Tokens tokens) {
  const bool joshua = options_.syntax == Syntax::kJoshua;
  std::size_t unnamed = 0;
  for (auto rest : tokens) {
    while (!rest.empty()) {
      const auto item = rest.substr(0, joshua ? rest.npos : rest.find(';'));
      rest.remove_prefix(std::min(rest.size(), item.size() + 1));
      if (const auto equals = item.rfind('='); equals != item.npos && equals > 0) {
        values_.push_back(number(item.substr(equals + 1)));
        features_.push_back(names_.features.add(item.substr(0, equals)));
      } else if (joshua) {
        add_dense(unnamed++, 0 - number(item));  // A cost. Unlike negation, this keeps 0 from -0.
      } else if (!item.empty()) {
        add_dense(values_.size(), number(item));
      }
    }
  }
}

void RuleReader::read_moses_sides() {
  const auto lhs_of = [&](Tokens side) {
    const auto lhs = side.empty() ? std::nullopt : parse_bracketed(side.back(), Syntax::kMoses);
    if (!lhs || lhs->index || lhs->label.find("][") != lhs->label.npos || field(0).size() < 2) {
      fail(
          "a Moses rule has symbols and then a label on each side, as in 'chat [X] ||| cat [X]'. "
          "For another syntax use --grammar-format");
    }
    return lhs->label;
  };
  const auto require_plain = [&](std::string_view source_label) {
    if (source_label == "X") return;
    fail("the source label " + quoted(source_label) + " needs parsed input, which is not " +
         "supported. Use a table whose source labels are all X");
  };
  require_plain(lhs_of(field(0)));
  lhs_ = names_.labels.add(lhs_of(field(1)));

  for (auto token : field(0).first(field(0).size() - 1)) {
    if (!parse_bracketed(token, Syntax::kMoses)) {
      source_.push_back(word(token, names_.source_words));
      continue;
    }
    const auto middle = token.find("][");
    if (middle == token.npos) fail(quoted(token) + " has one label. Write two, as in [X][X]");
    require_plain(token.substr(1, middle - 1));
    labels_.push_back(names_.labels.add(token.substr(middle + 2, token.size() - middle - 3)));
    source_.push_back(nonterminal(labels_.back()));
  }
  for (auto token : field(1).first(field(1).size() - 1)) {
    const bool slot = parse_bracketed(token, Syntax::kMoses).has_value();
    target_.push_back(slot ? kUnpaired : word(token, names_.target_words));
  }
}

void RuleReader::read_moses_features(Tokens scores, Tokens sparse) {
  if (options_.dense_count >= 0 && std::ssize(scores) != options_.dense_count) {
    fail("the rule has " + std::to_string(scores.size()) + " scores but num-features is " +
         std::to_string(options_.dense_count) + ". Make them agree");
  }
  for (auto token : scores) {
    const auto probability = parse_number<double>(token);
    if (!probability || !std::isfinite(*probability) || *probability < 0) {
      fail(quoted(token) + " is not a probability. Write a number that is 0 or more");
    }
    add_dense(values_.size(), std::max(std::log(*probability), kMosesFloor));
  }
  if (sparse.size() % 2 != 0) fail("a sparse feature lacks its value. Write 'name value' pairs");
  for (std::size_t i = 0; i < sparse.size(); i += 2) {
    features_.push_back(names_.features.add(options_.sparse_prefix + std::string(sparse[i])));
    values_.push_back(number(sparse[i + 1]));
  }
}

// Links between nonterminals pair them in Moses, and say nothing new elsewhere.
void RuleReader::read_links(Tokens tokens) {
  for (auto token : tokens) {
    const auto dash = std::min(token.find('-'), token.size() - 1);
    const auto i = parse_number<std::size_t>(token.substr(0, dash));
    const auto j = parse_number<std::size_t>(token.substr(dash + 1));
    if (token[dash] != '-' || !i || !j || *i >= source_.size() || *j >= target_.size()) {
      fail(quoted(token) + " is not a link within the rule. Write 'i-j', counting symbols from 0");
    }
    if (!is_nonterminal(source_[*i]) && !is_nonterminal(target_[*j])) {
      links_.push_back({static_cast<std::uint8_t>(*i), static_cast<std::uint8_t>(*j)});
    } else if (is_nonterminal(source_[*i]) && target_[*j] == kUnpaired) {
      if (field(0)[*i] != field(1)[*j]) fail_on_label(field(1)[*j]);
      target_[*j] = nonterminal(rank_of(Symbols(source_).first(*i)));
    }
  }
}

void RuleReader::check_pairing() const {
  bool paired = rank_of(target_) == std::ssize(labels_);
  for (int slot = 0; paired && slot < std::ssize(labels_); ++slot) {
    paired = std::ranges::count(target_, nonterminal(slot)) == 1;
  }
  if (paired) return;
  fail(std::string("the nonterminals are not paired one to one. ") +
       (options_.syntax == Syntax::kMoses ? "Link each to its partner in the alignment field"
                                          : "Put each source nonterminal once in the target"));
}

Symbol RuleReader::word(std::string_view token, Vocabulary& words) const {
  if (token == "<s>") return kSentenceStart;
  if (token == "</s>") return kSentenceEnd;
  return words.add(unescape(token, looks_like(options_.syntax)));
}

double RuleReader::number(std::string_view token) const {
  const auto value = parse_number<double>(token);
  if (!value || !(std::abs(*value) <= std::numeric_limits<float>::max())) {
    fail(quoted(token) + " is not a finite number. Write features as in 'Name=0.5' or '0.5'");
  }
  return *value;
}

void RuleReader::add_dense(std::size_t place, double value) {
  if (place >= dense_features_.size()) dense_features_.resize(place + 1, kUnknown);
  FeatureId& feature = dense_features_[place];
  if (feature == kUnknown) {
    feature = names_.features.add(options_.dense_prefix + std::to_string(place));
  }
  features_.push_back(feature);
  values_.push_back(value);
}

void RuleReader::fail_on_label(std::string_view token) const {
  fail(quoted(token) + " is paired with a source nonterminal of another label. Make them agree");
}

void RuleReader::fail(const std::string& problem) const {
  throw InputError(options_.file + ":" + std::to_string(line_number_) + ": " + problem + ".");
}

}  // namespace chiasm
