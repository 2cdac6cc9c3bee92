// How a Store changes to a CompactTable, and goes on with it. The change needs no more memory than the store has: the
// hash table is freed first, then the log is copied to the file and freed, and only then is the set built.
#include <algorithm>

#include "search/store/compact_table.hpp"
#include "search/store/dictionary_encoding.hpp"
#include "search/store/rank_encoding.hpp"
#include "search/store/store.hpp"
#include "support/budget.hpp"

namespace vervet {

/// The form of the states in a compact table: the first `kept` encodings, and then `last` unless that is null.
struct Store::CompactForm {
  size_t kept = 0;
  std::unique_ptr<Encoding> last;
  size_t bits = 0;
};

bool Store::make_compact_room(ThreadPool& pool) {
  size_t table_bytes = 0;
  for (const auto& encoding : encodings_) {
    try {
      encoding->make_room(pool);
    } catch (const std::bad_alloc&) {
      // The set may have taken more than its share.
      if (!compact_->close()) throw;
      encoding->make_room(pool);
    }
    table_bytes += encoding->table_bytes();
  }
  compact_->widen(bits_after(encodings_.size()));
  return compact_->make_room(table_bytes, pool);
}

/// Wide states that have little in common would take as much memory as before.
bool Store::saves_memory(const CompactForm& form) const {
  const auto plain_bytes = static_cast<double>(table_.state_bytes() + sizeof(StateId));
  return QuotientSet::bytes_per_key(form.bits, size()) < plain_bytes * 7 / 8;
}

/// This is for a table that is so large that it gets slow. While the table could go on, the change must not bring a
/// limit nearer, and is not worth its time if the limit on states is near.
bool Store::compact_if_due(ThreadPool& pool) {
  if (!compaction_states_ || capacity() < *compaction_states_ || capacity() >= max_states_) return false;
  const bool could_go_on = capacity() < StateTable::most_states;
  compaction_states_ = StateTable::most_states;
  std::unique_ptr<UnnamedFile> file = UnnamedFile::create();
  if (file == nullptr) return false;
  if (could_go_on && (max_states_ / 2 < capacity() || file->room() < table_.log_bytes() + memory_.left())) return false;
  CompactForm form = choose_compact_form();
  if (could_go_on && !saves_memory(form)) return false;
  compact(std::move(file), std::move(form), pool);
  return true;
}

/// The hash table may be gone even if this returns false.
bool Store::compact_instead_of_failing(ThreadPool& pool) {
  if (!compaction_states_ || size() == 0) return false;
  std::unique_ptr<UnnamedFile> file = UnnamedFile::create();
  if (file == nullptr) return false;
  table_.close();
  CompactForm form = choose_compact_form();
  if (!saves_memory(form)) return false;
  compact(std::move(file), std::move(form), pool);
  return true;
}

Store::CompactForm Store::choose_compact_form() const {
  CompactForm present{.kept = encodings_.size(), .bits = bits_after(encodings_.size())};
  if (present.bits <= 64) return present;
  // Tree compression stays for as long as states are too wide for anything else. The other encodings scatter the bits
  // that belong together, so ranks are tried in their place.
  size_t kept = 0;
  while (kept < encodings_.size() && words_for(bits_after(kept)) > DictionaryEncoding::most_words) ++kept;
  try {
    auto ranks = std::make_unique<RankEncoding>(words_for(bits_after(kept)), sample(kept), memory_, give_up_);
    const size_t bits = ranks->bits();
    if (bits < present.bits * 7 / 8) return {kept, std::move(ranks), bits};
  } catch (const std::bad_alloc&) {
    return present;
  }
  return present;
}

BigVector<Word> Store::sample(size_t kept) const {
  constexpr uint64_t least_stride = 128;
  constexpr uint64_t most_words = uint64_t{1} << 21;
  const size_t words = words_for(bits_after(kept));
  const uint64_t stride = std::max(least_stride, size() * words / most_words);
  BigVector<Word> states(&memory_);
  states.reserve(((id_end() / stride) + 1) * words);
  uint64_t first = 0;
  for (const Range run : table_.ids()) {
    for (; first < run.end; first += stride) {
      // An even stride could fall in step with a counter, and see only one of its values.
      const uint64_t id = std::clamp<uint64_t>(first + (fibonacci_hash(first, 32) % stride), run.begin, run.end - 1);
      states.resize(states.size() + words);
      load_plain(IdRange(id, id + 1).narrow(), kept, &states[states.size() - words]);
    }
  }
  return states;
}

/// If this throws, the states can still be loaded.
void Store::compact(std::unique_ptr<UnnamedFile> file, CompactForm form, ThreadPool& pool) {
  constexpr uint32_t piece = 512;
  table_.close();
  if (form.last != nullptr) form.last->prepare_for(writers_.size());
  auto compact = std::make_unique<CompactTable>(std::move(file), form.bits, max_states_, memory_, give_up_);
  StateFile& log = compact->log();
  std::vector<Word> states(piece * words_for(bits_after(form.kept)));
  for (const Range run : table_.ids()) {
    log.skip_to(run.begin);
    for (uint32_t first = run.begin; first < run.end; first += piece) {
      throw_if_set(give_up_);
      const Range part{first, std::min(run.end, first + piece)};
      load_plain(part, form.kept, states.data());
      const Word* encoded = states.data();
      while (form.last != nullptr && (encoded = form.last->encode(0, states.data(), part.size())) == nullptr) {
        form.last->make_room(pool);
        compact->widen(form.last->bits());
      }
      log.append(encoded, part.size());
      log.write_if_due();
    }
  }
  table_.clear();
  encodings_.resize(form.kept);
  if (form.last != nullptr) encodings_.push_back(std::move(form.last));
  compact_ = std::move(compact);
  compact_->prepare_for(writers_.size());
  set_shared(shared_);
}

}  // namespace vervet
