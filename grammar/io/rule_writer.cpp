#include "grammar/io/rule_writer.hpp"

#include <array>
#include <bit>
#include <cmath>

#include "base/hash.hpp"

namespace chiasm {
namespace {

// The exponential of a larger value would soon overflow a double.
constexpr double kLargestExponent = 700;

// Most values come from small counts and so recur, and copying a spelling is quicker than finding
// it.
void append_value(std::string& out, float value) {
  constexpr int kBits = 10;
  thread_local std::array<std::pair<float, std::string>, 1 << kBits> recent;
  auto& [own, digits] = recent[home_slot(std::bit_cast<std::uint32_t>(value), kBits)];
  if (digits.empty() || own != value) {
    digits.clear();
    append_number(digits, own = value + 0.0f);  // Adding 0 turns -0 into 0.
  }
  out += digits;
}

// Where the source nonterminal that a target symbol is paired with stands.
std::size_t partner_of(Symbol symbol, Symbols source) {
  int to_skip = number_of(symbol);
  const auto partner = std::ranges::find_if(
      source, [&](Symbol other) { return is_nonterminal(other) && to_skip-- == 0; });
  require_intact(partner != source.end());
  return partner - source.begin();
}

// Joshua loses a field unless each separator has blanks of its own.
void next_field(std::string& out) { out += out.ends_with(" ||| ") ? " ||| " : "||| "; }

// Drops the empty fields that end the line, if they lie past `needed`.
void end_line(std::string& out, std::size_t needed) {
  while (out.size() > needed && out.ends_with(" ||| "))
    out.resize(std::max(needed, out.size() - 5));
  if (out.ends_with(' ') && !out.ends_with(" ||| ")) out.pop_back();
  out += '\n';
}

}  // namespace

void RuleWriter::write_hiero(const Rule& rule, std::string& out) const {
  out.append("[").append(label(rule.lhs)).append("] ||| ");
  write_side(rule, true, out);
  next_field(out);
  write_side(rule, false, out);
  const std::size_t sides = out.size();
  next_field(out);
  write_dense(rule, out);
  write_named(rule, out);
  next_field(out);
  write_links(rule, out);
  end_line(out, sides);
}

void RuleWriter::write_moses(const Rule& rule, std::string& out) const {
  if (rule.source.empty()) throw InputError("Moses has no rule with an empty source side.");
  write_side(rule, true, out);
  out += "[X] ||| ";
  write_side(rule, false, out);
  out.append("[").append(label(rule.lhs)).append("] ||| ");
  write_dense(rule, out);
  next_field(out);
  write_links(rule, out);
  next_field(out);
  const std::size_t counts = out.size();
  next_field(out);
  write_named(rule, out);
  end_line(out, counts);
}

std::string_view RuleWriter::label(LabelId id) const {
  const std::string_view text = spelling(names_.labels, id);
  if (text == "X") return text;
  const std::string bracketed = std::string("[").append(text).append("]");
  const auto read_back = parse_bracketed(bracketed, syntax_);
  // cdec itself reads no comma in a label.
  const bool has_comma = syntax_ == Syntax::kCdec && text.find(',') != text.npos;
  if (!read_back || read_back->label != text || has_comma) {
    throw InputError("That syntax has no way to write the label " + bracketed + ". Rename it.");
  }
  return text;
}

void RuleWriter::write_side(const Rule& rule, bool is_source, std::string& out) const {
  const Vocabulary& words = is_source ? names_.source_words : names_.target_words;
  int slots = 0;
  for (Symbol symbol : is_source ? rule.source : rule.target) {
    if (is_nonterminal(symbol)) {
      const Symbol in_source = is_source ? symbol : rule.source[partner_of(symbol, rule.source)];
      out += syntax_ == Syntax::kMoses ? "[X][" : "[";
      out += label(number_of(in_source));
      if (syntax_ != Syntax::kMoses) {
        append_number(out += ',', is_source ? ++slots : number_of(symbol) + 1);
      }
      out += ']';
    } else if (is_marker(symbol)) {
      out += words[symbol];
    } else {
      append_escaped(out, spelling(words, symbol), looks_like(syntax_));
    }
    out += ' ';
  }
}

void RuleWriter::write_dense(const Rule& rule, std::string& out) const {
  for (FeatureId feature : dense_) {
    float value = 0;
    for (std::size_t i = 0; i < rule.features.size(); ++i) {
      if (rule.features[i] == feature) value += rule.values[i];
    }
    if (syntax_ == Syntax::kMoses) {
      if (value < kMosesFloor || value > kLargestExponent) {
        throw InputError("Moses has no probability for the value " + std::to_string(value) +
                         " of " + std::string(names_.features[feature]) +
                         ". Give it a name in the grammar.");
      }
      char digits[32];
      const double probability = std::exp(double{value});
      const auto format = std::chars_format::general;
      out.append(digits, std::to_chars(digits, std::end(digits), probability, format, 9).ptr);
    } else {
      append_value(out, syntax_ == Syntax::kJoshua ? -value : value);
    }
    out += ' ';
  }
}

void RuleWriter::write_named(const Rule& rule, std::string& out) const {
  for (std::size_t i = 0; i < rule.features.size(); ++i) {
    if (std::ranges::count(dense_, rule.features[i])) continue;
    const std::string_view name = spelling(names_.features, rule.features[i]);
    if (syntax_ == Syntax::kCdec && name.find(';') != name.npos) {
      throw InputError("cdec has no way to write the feature " + std::string(name) +
                       ". Rename it.");
    }
    out += name;
    out += syntax_ == Syntax::kMoses ? ' ' : '=';
    append_value(out, rule.values[i]);
    out += ' ';
  }
}

void RuleWriter::write_links(const Rule& rule, std::string& out) const {
  std::vector<std::pair<std::size_t, std::size_t>> links;
  for (Link link : rule.links) links.emplace_back(link.source, link.target);
  for (std::size_t j = 0; links_nonterminals_ && j < rule.target.size(); ++j) {
    if (is_nonterminal(rule.target[j]))
      links.emplace_back(partner_of(rule.target[j], rule.source), j);
  }
  if (links.size() > rule.links.size()) std::ranges::sort(links);
  for (const auto& [source, target] : links) {
    append_number(out, source);
    append_number(out += '-', target);
    out += ' ';
  }
}

}  // namespace chiasm
