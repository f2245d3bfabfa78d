#include "decoder/features/join_cache.hpp"

#include <list>

namespace chiasm {

JoinCache& JoinCache::of(const std::shared_ptr<const LanguageModel>& model) {
  thread_local std::list<JoinCache> caches;
  caches.remove_if([](const JoinCache& cache) { return cache.owner_.expired(); });
  for (JoinCache& cache : caches) {
    if (&cache.model_ == model.get()) return cache;
  }
  return caches.emplace_back(model);
}

}  // namespace chiasm
