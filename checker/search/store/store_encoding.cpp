// How a Store chooses a shorter form for its states, and rewrites its log in that form. The log is rewritten where it
// lies, so that this works when memory is at its shortest.
#include <cstring>

#include "search/store/dictionary_encoding.hpp"
#include "search/store/tree_compression.hpp"

namespace vervet {
namespace {

/// How many states are rewritten at once.
constexpr uint32_t piece = 64;

}  // namespace

void Store::set_width(size_t bits) {
  for (Writer& writer : writers_) writer.recent_.clear();
  words_ = words_for(bits);
  state_bytes_ = bytes_for(bits);
}

bool Store::encode_log(Encoding& encoding, ThreadPool& pool,
                       const std::function<bool(Range, const Word*)>& visit) const {
  std::vector<Word> states(piece * words_);
  for (const Range run : ids()) {
    for (uint32_t first = run.begin; first < run.end; first += piece) {
      const Range rows{first, std::min(run.end, first + piece)};
      load_encoded(rows, states.data());
      const Word* encoded = nullptr;
      while ((encoded = encoding.encode(0, states.data(), rows.size())) == nullptr) {
        if (encoding.is_outgrown()) return false;
        encoding.make_room(pool);
      }
      if (!visit(rows, encoded)) return false;
    }
  }
  return true;
}

void Store::try_encodings(ThreadPool& pool) {
  if (next_trial_bytes_ == no_trial || words_ == 1 || capacity_ == 0) return;
  if (log_.size() < std::min(next_trial_bytes_, memory_.left() / 2)) return;
  // Encoding costs time, so it has to save a third of the store.
  size_t least_bytes = capacity_ * (state_bytes_ + usual_slot_bytes) * 2 / 3;
  std::unique_ptr<Encoding> best;
  const auto beats_the_best = [&]<class Kind>(std::type_identity<Kind>) {
    try {
      auto encoding = std::make_unique<Kind>(words_, memory_);
      encoding->prepare_for(writers_.size());
      const auto bytes = [&] {
        return (capacity_ * (bytes_for(encoding->bits()) + usual_slot_bytes)) + encoding->table_bytes();
      };
      const auto pays = [&](Range, const Word*) { return bytes() <= least_bytes; };
      if (!encode_log(*encoding, pool, pays) || encoding->is_outgrown()) return false;
      least_bytes = bytes();
      best = std::move(encoding);
      return true;
    } catch (const std::bad_alloc&) {
      return false;
    }
  };
  if (words_ <= DictionaryEncoding::widest && DictionaryEncoding::reserved_bytes(words_) < memory_.left() / 4)
    beats_the_best(std::type_identity<DictionaryEncoding>());
  if (words_ > TreeCompression::part_words && beats_the_best(std::type_identity<TreeCompression>())) {
    next_trial_bytes_ = first_trial_bytes_;
  } else {
    // DictionaryEncoding may grow wider, so nothing can follow it. Parts repeat more as a search goes on, so where
    // neither pays there is a second trial.
    next_trial_bytes_ = best == nullptr && next_trial_bytes_ == first_trial_bytes_ ? 6 * first_trial_bytes_ : no_trial;
  }
  if (best != nullptr) adopt(std::move(best), pool);
}

void Store::rewrite(Range ids, const Word* states, size_t bits) {
  for (uint32_t id = ids.begin; id < ids.end; ++id, states += words_for(bits))
    std::memcpy(log_.as<char>() + (id * bytes_for(bits)), states, bytes_for(bits));
}

void Store::adopt(std::unique_ptr<Encoding> encoding, ThreadPool& pool) {
  const size_t bits = encoding->bits();
  encode_log(*encoding, pool, [&](Range ids, const Word* encoded) { return rewrite(ids, encoded, bits), true; });
  bytes_before_last_ = state_bytes_;
  encodings_.push_back(std::move(encoding));
  set_width(bits);
  log_.shrink(capacity_ * state_bytes_);
  fill_table(pool, table_.size());
}

void Store::drop_last_encoding(ThreadPool& pool) {
  const size_t bits = 8 * bytes_before_last_;
  std::vector<Word> states(piece * words_for(bits));
  const std::vector<Range> runs = ids();
  log_.grow(capacity_ * bytes_before_last_);
  // From the end, so that no state is overwritten before it is read.
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    for (Range rows{run->end, run->end}; rows.begin > run->begin;) {
      rows = {rows.begin - std::min(piece, rows.begin - run->begin), rows.begin};
      load_encoded(rows, states.data());
      encodings_.back()->decode(states.data(), rows.size());
      rewrite(rows, states.data(), bits);
    }
  }
  encodings_.pop_back();
  set_width(bits);
  next_trial_bytes_ = first_trial_bytes_;
  fill_table(pool, table_.size());
}

void Store::make_room_in_encodings(ThreadPool& pool) {
  // Where memory is short, a slow encoding is better than none.
  if (!encodings_.empty() && encodings_.back()->is_outgrown() && capacity_ * bytes_before_last_ < memory_.left() / 4)
    drop_last_encoding(pool);
  if (encodings_.empty()) return;
  const size_t bits = encodings_.back()->bits_wanted();
  // All that can fail comes first, so that the log can always be read.
  log_.grow(capacity_ * bytes_for(bits));
  for (const auto& encoding : encodings_) encoding->make_room(pool);
  if (bytes_for(bits) == state_bytes_) return;
  const size_t old_words = words_;
  const size_t old_bytes = state_bytes_;
  set_width(bits);
  for (size_t id = id_end(); id-- > 0;) {
    char* entry = log_.as<char>() + (id * state_bytes_);
    std::memmove(entry, log_.as<char>() + (id * old_bytes), old_bytes);
    std::memset(entry + old_bytes, 0, state_bytes_ - old_bytes);
  }
  if (words_ != old_words) fill_table(pool, table_.size());
}

}  // namespace vervet
