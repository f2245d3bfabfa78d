#include "lm/arpa.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/errors.hpp"
#include "base/fields.hpp"

namespace chiasm {
namespace {

using std::to_string;

// The format's usual way to write the logarithm of zero. Unlike -inf, it can be subtracted.
constexpr float kLogZero = -99;
// Rounding can put a probability of 1 just above it. Up to this, its logarithm is read as 0.
constexpr float kRoundingError = 1e-4f;

std::optional<WordId> reserved_id(std::string_view token) {
  if (token == "<unk>" || token == "<UNK>") return kUnknown;
  if (token == "<s>") return kSentenceStart;
  if (token == "</s>") return kSentenceEnd;
  return std::nullopt;
}

bool is_reserved(std::string_view token) { return reserved_id(token).has_value(); }

std::string heading(int order) { return std::string("\\").append(to_string(order)) + "-grams:"; }

void append_word(std::string& out, const Vocabulary& vocabulary, WordId word) {
  if (word < kFirstWord) {
    out += vocabulary[word];
  } else {
    append_escaped(out, vocabulary[word], is_reserved);
  }
}

// False if the links do not spell an n-gram of this order.
bool append_words(std::string& out, const Vocabulary& vocabulary, std::span<const Ngram> ngrams,
                  std::size_t id, int order) {
  if (id >= ngrams.size()) return false;
  const Ngram& ngram = ngrams[id];
  if (ngram.order != order || ngram.word < 0 || ngram.word >= vocabulary.size()) return false;
  if (order > 1 && !append_words(out, vocabulary, ngrams, ngram.context, order - 1)) return false;
  out += order > 1 ? ' ' : '\t';
  append_word(out, vocabulary, ngram.word);
  return true;
}

}  // namespace

ArpaReader::ArpaReader(Vocabulary& vocabulary, std::string name)
    : vocabulary_(vocabulary), name_(std::move(name)) {
  for (WordId word = 0; word < kFirstWord; ++word) {
    ngrams_.add({.word = word, .log_prob = kUnlistedLogProb, .order = 1});
  }
}

void ArpaReader::read(std::string_view block) {
  for_each_line(block, [this](std::string_view line) { read_line(line); });
}

void ArpaReader::read_line(std::string_view line) {
  ++line_;
  split_on_blanks(line, fields_);
  if (fields_.empty()) return;
  if (stage_ == Stage::kPreamble) {
    if (fields_[0] == "\\data\\") stage_ = Stage::kCounts;
  } else if (stage_ == Stage::kEnded) {
    fail("there is text after \\end\\. Remove it; a file holds one model.");
  } else if (fields_[0].starts_with('\\')) {
    read_heading();
  } else if (stage_ == Stage::kCounts) {
    read_count();
  } else {
    read_ngram();
  }
}

void ArpaReader::read_count() {
  std::string text;
  for (auto field : fields_) text += field;
  const std::string start = "ngram" + to_string(order() + 1) + "=";
  const auto count =
      text.starts_with(start) ? parse_number<std::size_t>(text.substr(start.size())) : std::nullopt;
  if (!count) {
    fail("expected 'ngram " + to_string(order() + 1) +
         "=COUNT' or \\1-grams:. Give one whole number for each order, from 1 up.");
  }
  if (order() == kHighestOrder) fail("the order is too high. Use a model of a lower order.");
  promised_.push_back(*count);
}

void ArpaReader::read_heading() {
  if (promised_.empty()) fail("the header has no counts. Add 'ngram 1=COUNT' after \\data\\.");
  const std::string expected = section_ == order() ? "\\end\\" : heading(section_ + 1);
  if (fields_[0] != expected || fields_.size() > 1) {
    fail("expected " + expected + " alone on this line. Give one section for each count in the " +
         "header, in order.");
  }
  if (section_ > 0 && found_ != promised_[section_ - 1]) {
    fail("the header promises " + to_string(promised_[section_ - 1]) + " " + to_string(section_) +
         "-grams, but the section that ends here has " + to_string(found_) +
         ". Correct the count, or make the file again.");
  }
  for (WordId marker : {kSentenceStart, kSentenceEnd}) {
    if (section_ == 1 && !listed_[marker]) {
      fail("the 1-grams that end here lack " + std::string(vocabulary_[marker]) +
           ". Estimate the model with sentence markers.");
    }
  }
  stage_ = section_ == order() ? Stage::kEnded : Stage::kNgrams;
  ++section_;
  found_ = 0;
}

void ArpaReader::read_ngram() {
  const std::size_t length = section_;
  if (fields_.size() != length + 1 && fields_.size() != length + 2) {
    fail("a " + to_string(length) + "-gram has " + to_string(length + 1) + " or " +
         to_string(length + 2) + " fields, not " + to_string(fields_.size()) +
         ". Write a log probability, the words, and then a backoff if there is one.");
  }
  const float log_prob = read_log(fields_[0], "log probability");
  if (log_prob > kRoundingError) {
    fail("the log probability " + quoted(fields_[0]) + " is positive. Write log10 p, at most 0.");
  }
  const float backoff = fields_.size() == length + 2 ? read_log(fields_.back(), "backoff") : 0;
  if (backoff != 0 && section_ == order()) {
    fail("an n-gram of the highest order has a backoff, " + quoted(fields_.back()) +
         ". Remove it.");
  }

  NgramId context = kEmptyNgram;
  for (std::size_t i = 1; i < length; ++i) context = find_or_add(context, read_word(fields_[i]));
  const WordId word = read_word(fields_[length]);
  const bool repeated = length == 1 && word < kFirstWord
                            ? std::exchange(listed_[word], true)
                            : ngrams_.find(context, word) != kEmptyNgram;
  if (repeated) fail("this n-gram is listed twice. Remove one of its lines.");
  Ngram& ngram = ngrams_[find_or_add(context, word)];
  ngram.log_prob = std::min(log_prob, 0.0f);
  ngram.backoff = backoff;
  ++found_;
}

float ArpaReader::read_log(std::string_view field, std::string_view what) const {
  const auto number = parse_number<double>(field);
  if (number == -HUGE_VAL) return kLogZero;
  if (!number || !std::isfinite(static_cast<float>(*number))) {
    fail("the " + std::string(what) + " " + quoted(field) + " is not a finite number. Write " +
         "one like -1.25, and check that the line has " + to_string(section_) + " word(s).");
  }
  return static_cast<float>(*number);
}

WordId ArpaReader::read_word(std::string_view field) {
  if (const auto reserved = reserved_id(field)) return *reserved;
  const std::string_view word = unescape(field, is_reserved);
  const WordId id = section_ == 1 ? vocabulary_.add(word) : vocabulary_.find(word);
  if (id == kUnknown) fail(quoted(field) + " is not among the 1-grams. List it there.");
  return id;
}

// A new n-gram scores what backing off gives it.
NgramId ArpaReader::find_or_add(NgramId context, WordId word) {
  if (const NgramId id = ngrams_.find(context, word)) return id;
  const Ngram before = ngrams_[context];
  const NgramId suffix = before.order == 0 ? kEmptyNgram : find_or_add(before.suffix, word);
  return ngrams_.add({.context = context,
                      .word = word,
                      .suffix = suffix,
                      .log_prob = before.backoff + ngrams_[suffix].log_prob,
                      .order = static_cast<std::uint8_t>(before.order + 1)});
}

void ArpaReader::finish() const {
  if (stage_ == Stage::kPreamble) {
    throw InputError(name_ + ": not a language model, since no line says \\data\\. Give an ARPA " +
                     "file or a packed model; `chiasm lm` makes one from text.");
  }
  if (stage_ != Stage::kEnded) fail("the file stops before \\end\\. Copy or make it again.");
}

void ArpaReader::floor_scores() {
  // A floor is not a sum of backoffs, so each context needs an n-gram of its own.
  for (NgramId id = 1, listed = ngrams_.size(); id < listed; ++id) {
    if (ngrams_[id].order < order()) find_or_add(id, kUnknown);
  }
  for (NgramId id = 1; id < ngrams_.size(); ++id) {
    ngrams_[id].log_prob = std::max(ngrams_[id].log_prob, kUnlistedLogProb);
  }
}

void ArpaReader::fail(const std::string& message) const {
  throw InputError(name_ + ":" + to_string(line_) + ": " + message);
}

std::string arpa_lines(const Vocabulary& vocabulary, std::span<const Ngram> ngrams,
                       std::size_t begin, std::size_t end, int order, bool with_backoff,
                       const std::string& name) {
  std::string lines;
  for (std::size_t id = begin; id < std::min(end, ngrams.size()); ++id) {
    if (ngrams[id].order != order) continue;
    append_number(lines, ngrams[id].log_prob);
    if (!append_words(lines, vocabulary, ngrams, id, order)) throw damaged_model(name);
    if (with_backoff) append_number(lines += '\t', ngrams[id].backoff);
    lines += '\n';
  }
  return lines;
}

std::string arpa_spelling(std::string_view word) {
  std::string spelling;
  append_escaped(spelling, word, is_reserved);
  return spelling;
}

}  // namespace chiasm
