#include "grammar/extract/corpus_index.hpp"

#include "base/prefetch.hpp"

namespace chiasm {
namespace {

void prefetch_words(const CorpusSide& side, Span span) {
  constexpr Position kMargin = 3;  // Most gaps at the edges are no wider.
  const Position first = span.begin - kMargin, last = span.end + kMargin;
  prefetch(side.words.cells, first, last);
  prefetch(side.tokens, first, last);
  if (side.words.shift == 0) prefetch(side.compact_tokens, span.begin);
  prefetch(side.bases, span.begin / kWordsPerBase);
}

// Extraction follows a chain of three arrays from each occurrence. Taking one link of every chain
// at a time lets the cache misses overlap.
void prefetch_pairs(const AlignedCorpus& corpus, std::span<const Occurrence> occurrences) {
  for (const Occurrence& at : occurrences) prefetch_words(corpus.source, at.span);
  for (const Occurrence& at : occurrences) {
    corpus.link_targets.prefetch(corpus.source.links_before(at.span.begin));
    prefetch(corpus.link_bases, at.span.begin / kWordsPerBase);
  }
  for (const Occurrence& at : occurrences) {
    const std::uint32_t link = corpus.source.links_before(at.span.begin);
    if (link >= corpus.link_targets.size()) continue;
    const Position first = corpus.target_of(link, at.span.begin);
    prefetch_words(corpus.target, {first, first + at.span.size()});
  }
}

}  // namespace

CorpusIndex::CorpusIndex(std::shared_ptr<const Bitext> bitext, PackedNumbers suffixes,
                         Sampling sampling, std::size_t max_rules, std::size_t cache_bytes,
                         std::vector<Span> hidden)
    : bitext_(std::move(bitext)),
      suffix_array_{bitext_->corpus.source.words, suffixes},
      sampling_(sampling),
      max_rules_(max_rules),
      hidden_(std::move(hidden)),
      cache_(cache_bytes / 4 * 3),
      anchors_(cache_bytes / 4),
      labellings_(cache_bytes / 4) {}

std::optional<Match> CorpusIndex::match(std::uint32_t, Symbols pattern) const {
  const ExtractionLimits& limits = bitext_->limits;
  const int size = pattern.size(), rank = rank_of(pattern);
  if (!limits.allow(size, rank) || (size > 0 && is_marker(pattern.back()))) return std::nullopt;
  const bool after_gap = size > 0 && is_nonterminal(pattern.back());
  Match match{0, 0, !after_gap && limits.allow(size + 1, rank + 1)};
  if (size == rank) return match;
  const auto [core, edges] = core_of(pattern);
  const auto rules = rules_of_core(core);
  if (!rules) return std::nullopt;
  match.rules = rules->starts[edges + 1] - rules->starts[edges];
  return match;
}

RuleSet CorpusIndex::rules(std::uint32_t, Symbols pattern) const {
  const auto [core, edges] = core_of(pattern);
  const auto rules = rules_of_core(core);
  return {rules->with(edges), rules};
}

std::shared_ptr<const ExtractedRules> CorpusIndex::rules_of_core(Symbols core) const {
  const auto found = entry(core);
  if (!found->rules.viable) return nullptr;
  return {found, &found->rules};
}

std::vector<Labelling> CorpusIndex::labellings(Symbols source, Symbols target) const {
  if (bitext_->labels.table.empty()) return {};
  const auto [core, edges] = core_of(source);
  const Hash key = hash_range(core);
  auto found = labellings_.find(key);
  if (!found) {
    Extractor extractor(bitext_->labels);
    extractor.extract(bitext_->corpus, bitext_->limits, core, sample(core), 0);
    found = labellings_.add(key, extractor.labellings());
  }
  const auto own = found->of(target, edges);
  return {own.begin(), own.end()};
}

std::shared_ptr<const CorpusIndex::Entry> CorpusIndex::entry(Symbols core) const {
  const Hash key = hash_range(core);
  if (auto found = cache_.find(key)) return found;
  const auto chunks = chunks_of(core);
  const auto occurrences = sample(chunks);
  prefetch_pairs(bitext_->corpus, occurrences);
  thread_local Extractor extractor;
  return cache_.add(
      key, {chunks.size() == 1 ? chunks[0].places : PackedNumbers(),
            extractor.extract(bitext_->corpus, bitext_->limits, core, occurrences, max_rules_)});
}

const CorpusIndex::Entry& CorpusIndex::Entry::copy_to(Arena& arena) const {
  static const Entry kNothing{};  // Serves half of all cores.
  if (places.empty() && !rules.viable) return kNothing;
  Entry& copy = arena.add(*this);
  copy.rules.all = rules.all.copy_to(arena);
  copy.rules.counts = arena.copy(rules.counts);
  return copy;
}

std::shared_ptr<const Anchor> CorpusIndex::anchor(Chunk chunk) const {
  const Hash key = hash_range(chunk.words);
  if (auto found = anchors_.find(key)) return found;
  Arena scratch;
  return anchors_.add(
      key, Anchor(suffix_array_.words, chunk, bitext_->limits.max_span, sampling_.tries, scratch));
}

std::vector<Chunk> CorpusIndex::chunks_of(Symbols core) const {
  if (rank_of(core) == 0) return {{core, suffix_array_.find(core)}};
  std::vector<Chunk> chunks;
  for (auto begin = core.begin();;) {
    const auto end = std::find_if(begin, core.end(), is_nonterminal);
    chunks.push_back({{begin, end}, entry({begin, end})->places});
    if (end == core.end()) return chunks;
    begin = end + 1;
  }
}

std::vector<Occurrence> CorpusIndex::sample(std::span<const Chunk> chunks) const {
  const auto text = suffix_array_.words;
  const Position max_span = bitext_->limits.max_span;
  const auto rarest =
      std::ranges::min_element(chunks, {}, [](const Chunk& chunk) { return chunk.places.size(); });
  auto found = chunks.size() == 1 || rarest->places.empty()
                   ? sample_occurrences(text, *rarest, max_span, sampling_)
                   : sample_occurrences(text, chunks, rarest - chunks.begin(), *anchor(*rarest),
                                        max_span, sampling_.size);
  std::erase_if(found, [&](const Occurrence& at) {
    const auto next = std::ranges::upper_bound(hidden_, at.span.begin, {}, &Span::end);
    return next != hidden_.end() && next->contains(at.span.begin);
  });
  return found;
}

std::vector<Occurrence> CorpusIndex::sample(Symbols core) const { return sample(chunks_of(core)); }

}  // namespace chiasm
