#include "search/store/state_table.hpp"

#include <cstring>

#include "search/store/table_access.hpp"
#include "support/budget.hpp"

namespace vervet {
namespace {

constexpr double highest_load_factor = 0.86;
constexpr size_t mebibyte = size_t{1} << 20;

/// Small tables grow fast, so that they are seldom rebuilt. Large ones stay at least half full.
size_t next_table_bytes(size_t bytes) {
  if (bytes < 8 * mebibyte) return std::max(bytes * 4, mebibyte / 32);
  if (bytes < 32 * mebibyte) return bytes * 2;
  return std::min(bytes / 10 * 17, size_t{10} << 30);
}

}  // namespace

void StateTable::Writer::take_new_ids(BigVector<IdRange>& ranges) {
  if (first_new_ != unused_.begin) new_runs_.push_back({first_new_, unused_.begin});
  first_new_ = unused_.begin;
  ranges.insert(ranges.end(), new_runs_.begin(), new_runs_.end());
  new_runs_.clear();
}

StateTable::StateTable(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, const std::atomic<bool>* give_up,
                       Ids ids)
    : max_states_(static_cast<uint32_t>(std::min<uint64_t>(max_states, most_states))),
      memory_(memory),
      give_up_(give_up),
      ids_(ids),
      log_(memory),
      table_(memory) {
  set_width(state_bits);
}

void StateTable::set_width(size_t bits) {
  for (Writer& writer : writers_) writer.recent_.clear();
  words_ = words_for(bits);
  state_bytes_ = bytes_for(bits);
}

StateTable::Writer& StateTable::new_writer() {
  Writer& writer = writers_.emplace_back();
  writer.number_ = writers_.size() - 1;
  return writer;
}

bool StateTable::insert(Writer& writer, const Word* states, size_t count, StateId* ids) {
  if (count == 0) return true;
  if (!has_first_state_.load(std::memory_order_acquire) && !insert(writer, states)) return false;
  if (writer.recent_.empty() && ids == nullptr) start_cache(writer);
  const bool fitted = with_access(
      [&](const auto& access) { return access.insert(*this, writer, states, static_cast<uint32_t>(count), ids); });
  if (fitted) return true;
  // The cache now lists states that did not get in.
  writer.recent_.clear();
  ran_out_ = true;
  return false;
}

std::optional<StateId> StateTable::insert(Writer& writer, const Word* state) {
  // A state with no likely slot is compared with state 0, so other threads must wait until that one is written.
  std::unique_lock first(adding_first_state_, std::defer_lock);
  if (!has_first_state_.load(std::memory_order_acquire)) first.lock();
  std::optional<StateId> id;
  if (capacity_ > 0) id = with_access([&](const auto& access) { return access.insert(*this, writer, state); });
  if (!id) ran_out_ = true;
  if (id && first.owns_lock()) has_first_state_.store(true, std::memory_order_release);
  return id;
}

bool StateTable::is_worth_caching() const { return capacity_ > 4 * table_detail::recent_slots; }

bool StateTable::is_too_wide_to_cache() const {
  // Only these widths have code of their own.
  constexpr size_t most_words = 4;
  return words_ > most_words && is_worth_caching();
}

/// Every slot of the cache must hold a stored state, so it starts full of state 0.
void StateTable::start_cache(Writer& writer) const {
  if (!caching_ || !is_worth_caching() || is_too_wide_to_cache()) return;
  writer.recent_.resize(table_detail::recent_slots * words_);
  load({0, 1}, writer.recent_.data());
  for (size_t word = words_; word < writer.recent_.size(); ++word) writer.recent_[word] = writer.recent_[word - words_];
}

std::optional<StateId> StateTable::find(const Word* state) const {
  if (capacity_ == 0) return std::nullopt;
  return with_access([&](const auto& access) { return access.find(state); });
}

void StateTable::load(Range ids, Word* out) const {
  if (is_half_rewritten_) throw Stopped();
  with_access([&](const auto& access) { access.load(ids, out); });
}

bool StateTable::take_ids(Writer& writer) {
  Range run;
  if (ids_taken_.load(std::memory_order_relaxed) < capacity_) {
    // Long runs keep neighbours together, for one thread to expand with its cache of recent states.
    const uint32_t ids_per_run = ids_ == Ids::Dense ? 1 : std::clamp(capacity_ / 512, 256U, 16384U);
    const uint32_t first = ids_taken_.fetch_add(ids_per_run);
    run = {std::min(first, capacity_), std::min(first + ids_per_run, capacity_)};
  } else if (!spare_ids_.empty()) {
    const size_t next = spare_ids_taken_++;
    if (next < spare_ids_.size()) run = {spare_ids_[next], spare_ids_[next] + 1};
  }
  if (run.empty()) return false;
  if (ids_ == Ids::InRuns && run.begin != writer.unused_.end) {
    if (writer.first_new_ != writer.unused_.end) writer.new_runs_.push_back({writer.first_new_, writer.unused_.end});
    writer.first_new_ = run.begin;
  }
  writer.unused_ = run;
  return true;
}

/// Returns whether there are any.
bool StateTable::pool_unused_ids() {
  const size_t taken = std::min(spare_ids_taken_.exchange(0), spare_ids_.size());
  spare_ids_.erase(spare_ids_.begin(), spare_ids_.begin() + static_cast<ptrdiff_t>(taken));
  for (Writer& writer : writers_) {
    while (!writer.unused_.empty()) spare_ids_.push_back(--writer.unused_.end);
  }
  return !spare_ids_.empty();
}

bool StateTable::make_room(ThreadPool& pool) {
  if (!ran_out_) return true;
  ids_taken_ = id_end();
  const bool can_grow = capacity_ < max_states_;
  if (can_grow && capacity_ == table_capacity_) grow_table(pool);
  if (can_grow) grow_log();
  // This comes last, so that a call that ran out of memory can be repeated once there is more.
  ran_out_ = false;
  return can_grow || pool_unused_ids();
}

/// The log grows without being copied, so small steps cost nothing, and leave little of the budget idle.
void StateTable::grow_log() {
  const size_t wanted = std::max<size_t>(capacity_ / 4, mebibyte / 4 / state_bytes_);
  const size_t affordable = (memory_.left() / 2 / state_bytes_) + 1;
  const size_t most = std::min(table_capacity_, max_states_);
  log_.grow(std::min(capacity_ + std::min(wanted, affordable), most) * state_bytes_);
  capacity_ = static_cast<uint32_t>(std::min(log_.size() / state_bytes_, most));
}

void StateTable::grow_table(ThreadPool& pool) {
  // Near the limit on memory, the table takes only its share, so that it and the log are full at the same time.
  constexpr double slot_bytes = sizeof(uint32_t) / highest_load_factor;
  const size_t old_bytes = table_.size();
  const auto room = static_cast<double>(memory_.left() + old_bytes + log_.size());
  const auto affordable = static_cast<size_t>(room * slot_bytes / (slot_bytes + static_cast<double>(state_bytes_)));
  const size_t bytes = std::min(next_table_bytes(old_bytes), affordable);
  if (bytes <= old_bytes + (old_bytes / 16)) throw std::bad_alloc();
  table_.grow(bytes);
  buckets_ = static_cast<uint32_t>(table_.size() / sizeof(Bucket));
  table_capacity_ = static_cast<uint32_t>(std::min<double>(most_states, highest_load_factor * Bucket::size * buckets_));
  id_mask_ = static_cast<uint32_t>(low_bits(bits_for(table_capacity_)));
  rebuild_table(pool, old_bytes);
}

void StateTable::rebuild_table(ThreadPool& pool, size_t dirty_bytes) {
  // Clearing the old pages is quicker than having the kernel hand out new ones.
  pool.share(dirty_bytes, 4 * mebibyte,
             [&](size_t begin, size_t end) { std::memset(table_.as<char>() + begin, 0, end - begin); });
  constexpr size_t piece = size_t{1} << 16;
  const bool was_shared = shared_;
  for (const Range run : ids()) {
    shared_ = pool.size() > 1 && run.size() > piece;
    pool.share(run.size(), piece, [&](size_t begin, size_t end) {
      throw_if_set(give_up_);
      const Range part{static_cast<uint32_t>(run.begin + begin), static_cast<uint32_t>(run.begin + end)};
      with_access([&](const auto& access) { access.index(part); });
    });
  }
  shared_ = was_shared;
}

void StateTable::rewrite(size_t bits, const std::function<const Word*(Word*, size_t)>& convert, ThreadPool& pool) {
  constexpr uint32_t piece = 64;
  const size_t new_words = words_for(bits);
  const size_t new_bytes = bytes_for(bits);
  is_half_rewritten_ = true;
  std::vector<Word> states(piece * std::max(words_, new_words));
  // States that get longer are rewritten from the last, so that none is overwritten before it is read.
  const bool backwards = new_bytes > state_bytes_;
  std::vector<Range> runs = ids();
  if (backwards) std::ranges::reverse(runs);
  for (const Range run : runs) {
    for (uint32_t done = 0; done < run.size(); done += piece) {
      throw_if_set(give_up_);
      const uint32_t count = std::min(piece, run.size() - done);
      const uint32_t first = backwards ? run.end - done - count : run.begin + done;
      with_access([&](const auto& access) { access.load({first, first + count}, states.data()); });
      const Word* converted = convert(states.data(), count);
      for (size_t row = 0; row < count; ++row) {
        std::memcpy(log_.as<char>() + ((first + row) * new_bytes), converted + (row * new_words), new_bytes);
      }
    }
  }
  set_width(bits);
  is_half_rewritten_ = false;
  log_.shrink(capacity_ * state_bytes_);
  rebuild_table(pool, table_.size());
}

void StateTable::widen(size_t bits, ThreadPool& pool) {
  const size_t old_words = words_;
  const size_t old_bytes = state_bytes_;
  if (bytes_for(bits) == old_bytes) return;
  is_half_rewritten_ = true;
  set_width(bits);
  for (size_t id = id_end(); id-- > 0;) {
    throw_if_set(give_up_);
    char* entry = log_.as<char>() + (id * state_bytes_);
    std::memmove(entry, log_.as<char>() + (id * old_bytes), old_bytes);
    std::memset(entry + old_bytes, 0, state_bytes_ - old_bytes);
  }
  is_half_rewritten_ = false;
  // A hash is made from whole words, so more zeros within the last word do not change it.
  if (words_ != old_words) rebuild_table(pool, table_.size());
}

std::vector<Range> StateTable::ids() const {
  std::vector<Range> gaps{{id_end(), id_end()}};
  for (const Writer& writer : writers_) {
    if (!writer.unused_.empty()) gaps.push_back(writer.unused_);
  }
  for (size_t i = spare_ids_taken_; i < spare_ids_.size(); ++i) gaps.push_back({spare_ids_[i], spare_ids_[i] + 1});
  std::ranges::sort(gaps, {}, &Range::begin);
  std::vector<Range> runs;
  uint32_t next = 0;
  for (const Range gap : gaps) {
    if (next < gap.begin) runs.push_back({next, gap.begin});
    next = gap.end;
  }
  return runs;
}

uint64_t StateTable::size() const {
  uint64_t total = 0;
  for (const Writer& writer : writers_) total += writer.states_added_;
  return total;
}

}  // namespace vervet
