#include "search/store/compact_table.hpp"

#include <algorithm>
#include <utility>

#include "support/budget.hpp"
#include "support/platform/virtual_memory.hpp"

namespace vervet {

std::vector<IdRange>& CompactTable::Writer::new_ids() {
  append_to_log();
  return new_ids_;
}

void CompactTable::Writer::append_to_log() {
  if (states_gathered_ > 0) append_run(new_ids_, log_.append(gathered_.data(), std::exchange(states_gathered_, 0)));
}

CompactTable::CompactTable(std::unique_ptr<UnnamedFile> file, size_t bits, uint64_t max_states, MemoryBudget& memory,
                           const std::atomic<bool>* give_up)
    : log_(std::move(file), bits), bits_(bits), max_states_(max_states), memory_(memory), give_up_(give_up) {}

bool CompactTable::insert(Writer& writer, const Word* states, size_t count) {
  // Long runs keep neighbours together, for one thread to expand with its cache of recent states.
  constexpr size_t words_per_run = 16384;
  if (!set_ || is_full_.load(std::memory_order_relaxed)) return false;
  try {
    log_.write_if_due();
  } catch (const DiskError&) {
    // `make_room` tries again, and throws where the search can end.
    return false;
  }
  const size_t words = log_.words();
  const size_t before = writer.states_gathered_ * words;
  writer.gathered_.resize(std::max(writer.gathered_.size(), before + (count * words)));
  const size_t quota = take_quota(count);
  const auto [seen, added] = set_->insert(states, count, quota, &writer.gathered_[before], shared_);
  if (max_states_ != UINT64_MAX) quota_ += quota - added;
  writer.states_added_ += added;
  writer.states_gathered_ += added;
  if (writer.states_gathered_ * words >= words_per_run) writer.append_to_log();
  if (seen < count) (added == quota ? met_quota_ : is_full_) = true;
  return seen == count;
}

size_t CompactTable::take_quota(size_t wanted) {
  if (max_states_ == UINT64_MAX) return wanted;
  uint64_t left = quota_;
  while (!quota_.compare_exchange_weak(left, left - std::min<uint64_t>(left, wanted))) {
  }
  return std::min<uint64_t>(left, wanted);
}

void CompactTable::append_all_to_log() {
  for (Writer& writer : writers_) writer.append_to_log();
}

bool CompactTable::close() {
  append_all_to_log();
  return std::exchange(set_, std::nullopt).has_value();
}

void CompactTable::widen(size_t bits) {
  if (bits == bits_) return;
  append_all_to_log();
  log_.widen(bits);
  bits_ = bits;
  has_widened_ = true;
  if (set_ && set_->bits() < bits) set_.reset();
}

bool CompactTable::make_room(size_t other_bytes, ThreadPool& pool) {
  append_all_to_log();
  log_.write_if_due();
  size_ = 0;
  for (const IdRange run : log_.ids()) size_ += run.size();
  quota_ = max_states_ - size_;
  if (met_quota_.exchange(false) && size_ == max_states_) return false;
  if (set_ && !is_full_) return true;

  // States that have grown are likely to grow again, and a few spare bits save building the set anew each time.
  constexpr size_t spare_bits = 3;
  const size_t bits = has_widened_ ? std::min<size_t>(bits_ + spare_bits, 64 * words_for(bits_)) : bits_;
  size_t too_few_bytes = set_ ? set_bytes_ : 0;
  set_.reset();
  is_full_ = false;
  while (!set_) {
    const size_t bytes = bytes_for_set(bits, other_bytes);
    if (bytes <= too_few_bytes + (too_few_bytes / 16)) throw std::bad_alloc();
    set_.emplace(bits, bytes, memory_);
    if (!fill_set(pool)) set_.reset();
    too_few_bytes = set_bytes_ = bytes;
  }
  return true;
}

/// The set is made for a few times the states that there are, or for as many as the memory can take if that is not
/// many more.
size_t CompactTable::bytes_for_set(size_t bits, size_t other_bytes) const {
  constexpr double growth = 3;
  constexpr double least_states = 4096;
  const double states = std::max(least_states, static_cast<double>(size_));
  const double per_state = QuotientSet::bytes_per_key(bits, static_cast<uint64_t>(2 * states));
  // Other tables grow in leaps, so they get twice their share. A little is also left for the levels and the traces.
  const double others = 2 * static_cast<double>(other_bytes);
  const size_t reserve = std::max(memory_.left() / 64, std::min(memory_.left() / 4, huge_page_bytes));
  const auto left = static_cast<double>(memory_.left() - reserve);
  const double affordable = std::min(left, per_state * (left + others) / (per_state + (others / states)));
  const double wanted = growth * states * per_state;
  return static_cast<size_t>(affordable < 2 * wanted ? affordable : wanted);
}

/// Returns whether all the states of the log found a place.
bool CompactTable::fill_set(ThreadPool& pool) {
  const size_t words = log_.words();
  const size_t piece = std::max<size_t>(1, (size_t{1} << 14) / words);
  std::atomic<bool> all_fitted = true;
  for (const IdRange run : log_.ids()) {
    const bool shared = pool.size() > 1 && run.size() > piece;
    pool.share(run.size(), piece, [&](size_t begin, size_t end) {
      throw_if_set(give_up_);
      if (!all_fitted) return;
      const size_t count = end - begin;
      std::vector<Word> states(count * words);
      log_.load({run.begin + begin, run.begin + end}, states.data());
      if (set_->insert(states.data(), count, count, nullptr, shared).seen < count) all_fitted = false;
    });
  }
  return all_fitted;
}

}  // namespace vervet
