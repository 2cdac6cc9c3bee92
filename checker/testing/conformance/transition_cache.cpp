#include "testing/conformance/transition_cache.hpp"

#include <algorithm>

namespace vervet::testing {
namespace {

constexpr size_t most_bytes_remembered = size_t{32} << 20;
constexpr size_t bytes_for_an_entry = 256;
constexpr int64_t most_misses = 4096;
constexpr int64_t misses_that_a_hit_pays_for = 2;
constexpr uint64_t lines_in_a_pause = 32 * most_misses;
/// A set of more words than this is always worth a look.
constexpr size_t few_words = 32;

}  // namespace

bool TransitionCache::follow(SharedSet& set, const LogLine& line) {
  key_.clear();
  if (lines_to_pause_ > 0) --lines_to_pause_;
  if (lines_to_pause_ > 0 && set->states.words.size() <= few_words) return false;
  key_.assign(reinterpret_cast<const char*>(&set->number), sizeof set->number);
  line.append_key(key_);
  if (const auto known = successors_.find(key_); known != successors_.end()) {
    credit_ = std::min(credit_ + misses_that_a_hit_pays_for, most_misses);
    set = known->second;
    return true;
  }
  if (--credit_ < -most_misses) {
    credit_ = 0;
    lines_to_pause_ = lines_in_a_pause;
  }
  return false;
}

void TransitionCache::add(SharedSet& set, const LogStates& next) {
  if (key_.empty()) {
    if (set->number != 0 || set.use_count() > 1) set = std::make_shared<KnownSet>();
    set->states = next;
    set->uses.clear();
    set->swaps.clear();
    return;
  }
  if (bytes_ > most_bytes_remembered) {
    sets_.clear();
    successors_.clear();
    bytes_ = 0;
  }
  std::vector<Word> contents = next.words;
  contents.push_back((2 * next.root_words) + (next.is_open ? 1 : 0));
  SharedSet& known = sets_[std::move(contents)];
  if (known == nullptr) {
    bytes_ += bytes_for_an_entry + (2 * sizeof(Word) * next.words.size());
    known = std::make_shared<KnownSet>(KnownSet{next, ++sets_made_});
  }
  if (set->number != 0) {
    bytes_ += bytes_for_an_entry + key_.size();
    successors_[key_] = known;
  }
  set = known;
}

}  // namespace vervet::testing
