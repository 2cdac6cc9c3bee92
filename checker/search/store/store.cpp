#include "search/store/store.hpp"

#include "search/store/encoding.hpp"
#include "search/store/store_access.hpp"

namespace vervet {
namespace {

using store_detail::recent_slots;

constexpr double fullest = 0.86;
/// What a state takes in a table that is full.
constexpr double slot_bytes = sizeof(uint32_t) / fullest;
/// In words. Wider states would not leave the cache of recent ones room in the processor's own.
constexpr size_t widest_cached = 4;

}  // namespace

void Store::Writer::hand_over(BigVector<Range>& ranges) {
  if (first_fresh_ != unused_.begin) fresh_.push_back({std::exchange(first_fresh_, unused_.begin), unused_.begin});
  ranges.insert(ranges.end(), fresh_.begin(), fresh_.end());
  fresh_.clear();
}

Store::Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, size_t trial_bytes)
    : first_trial_bytes_(trial_bytes),
      next_trial_bytes_(trial_bytes),
      max_states_(static_cast<uint32_t>(std::min<uint64_t>(max_states, most_states))),
      memory_(memory),
      log_(memory),
      table_(memory) {
  set_width(state_bits);
}

Store::~Store() = default;

Store::Writer& Store::new_writer() {
  const size_t number = writers_.size();
  writers_.emplace_back().number_ = number;
  for (const auto& encoding : encodings_) encoding->prepare_for(writers_.size());
  return writers_.back();
}

void Store::set_shared(bool shared) {
  shared_ = shared;
  for (const auto& encoding : encodings_) encoding->set_shared(shared);
}

void Store::close() {
  table_.clear();
  for (const auto& encoding : encodings_) encoding->close();
}

bool Store::insert(Writer& writer, const Word* states, size_t count, StateId* ids) {
  if (count == 0) return true;
  for (const auto& encoding : encodings_) {
    states = encoding->encode(writer.number_, states, count);
    if (states == nullptr) return false;
  }
  const bool fitted = capacity_ > 0 && with_access([&](const auto& access) {
                        // A successor with no likely slot is compared with state 0, so that must exist.
                        if (taken_.load(std::memory_order_relaxed) == 0) access.add(*this, writer, states);
                        if (writer.recent_.empty() && ids == nullptr) start_cache(writer);
                        return access.insert(*this, writer, states, static_cast<uint32_t>(count), ids);
                      });
  if (fitted) return true;
  // The cache now lists states that did not get in.
  writer.recent_.clear();
  ran_out_ = true;
  return false;
}

void Store::start_cache(Writer& writer) const {
  if (words_ > widest_cached || capacity_ <= 4 * recent_slots) return;
  writer.recent_.resize(recent_slots * words_);
  load_encoded({0, 1}, writer.recent_.data());
  for (size_t word = words_; word < writer.recent_.size(); ++word) writer.recent_[word] = writer.recent_[word - words_];
}

std::optional<StateId> Store::find(const Word* state) const {
  std::vector<Word> encoded;
  for (const auto& encoding : encodings_) {
    encoded = encoding->find(state);
    if (encoded.empty()) return std::nullopt;
    state = encoded.data();
  }
  if (capacity_ == 0) return std::nullopt;
  return with_access([&](const auto& access) { return access.find(state); });
}

void Store::load_encoded(Range ids, Word* out) const {
  with_access([&](const auto& access) { access.load(ids, out); });
}

void Store::load(Range ids, Word* out) const {
  load_encoded(ids, out);
  for (size_t i = encodings_.size(); i-- > 0;) encodings_[i]->decode(out, ids.size());
}

bool Store::take_ids(Writer& writer) {
  Range run;
  if (taken_.load(std::memory_order_relaxed) < capacity_) {
    // Long runs keep neighbours together, for one thread to expand with its cache of recent states.
    const uint32_t ids_per_run = std::clamp(capacity_ / 512, 256U, 16384U);
    const uint32_t first = taken_.fetch_add(ids_per_run);
    run = {std::min(first, capacity_), std::min(first + ids_per_run, capacity_)};
  } else if (const size_t next = leftovers_.empty() ? 0 : leftovers_taken_++; next < leftovers_.size()) {
    run = {leftovers_[next], leftovers_[next] + 1};
  }
  if (run.empty()) return false;
  if (run.begin != writer.unused_.end) {
    if (writer.first_fresh_ != writer.unused_.end) writer.fresh_.push_back({writer.first_fresh_, writer.unused_.end});
    writer.first_fresh_ = run.begin;
  }
  writer.unused_ = run;
  return true;
}

bool Store::share_out_leftovers() {
  leftovers_.erase(leftovers_.begin(), leftovers_.begin() + static_cast<ptrdiff_t>(std::min(
                                                                leftovers_taken_.exchange(0), leftovers_.size())));
  for (Writer& writer : writers_) {
    while (!writer.unused_.empty()) leftovers_.push_back(--writer.unused_.end);
  }
  return !leftovers_.empty();
}

bool Store::make_room(ThreadPool& pool) {
  make_room_in_encodings(pool);
  if (!ran_out_.exchange(false)) return true;
  taken_ = id_end();
  if (capacity_ == max_states_) return share_out_leftovers();
  try_encodings(pool);
  if (capacity_ == table_capacity_) grow_table(pool);
  grow_log();
  return true;
}

/// In small steps, which cost nothing, so that little of the budget lies idle in the log.
void Store::grow_log() {
  const size_t step = std::min<size_t>(std::max<size_t>(capacity_ / 4, (size_t{1} << 18) / state_bytes_),
                                       (memory_.left() / 2 / state_bytes_) + 1);
  log_.grow(std::min<size_t>({capacity_ + step, table_capacity_, max_states_}) * state_bytes_);
  capacity_ = static_cast<uint32_t>(std::min<size_t>({log_.size() / state_bytes_, table_capacity_, max_states_}));
}

void Store::grow_table(ThreadPool& pool) {
  // Small tables grow fast, to be rebuilt seldom. Large ones stay half full or more, at 8 bytes a state or less.
  constexpr size_t mebibyte = size_t{1} << 20;
  const size_t old_bytes = table_.size();
  const auto room = static_cast<double>(memory_.left() + old_bytes + log_.size());
  const auto affordable = static_cast<size_t>(room * slot_bytes / (slot_bytes + static_cast<double>(state_bytes_)));
  const size_t wanted = old_bytes < 8 * mebibyte    ? std::max(old_bytes * 4, mebibyte / 32)
                        : old_bytes < 32 * mebibyte ? old_bytes * 2
                                                    : old_bytes / 10 * 17;
  const size_t bytes = std::min({wanted, affordable, size_t{10} << 30});
  if (bytes <= old_bytes + (old_bytes / 16)) throw std::bad_alloc();
  table_.grow(bytes);
  buckets_ = static_cast<uint32_t>(table_.size() / sizeof(Bucket));
  table_capacity_ = static_cast<uint32_t>(std::min<double>(most_states, fullest * Bucket::size * buckets_));
  id_mask_ = static_cast<uint32_t>(low_bits(bits_for(table_capacity_)));
  fill_table(pool, old_bytes);
}

void Store::fill_table(ThreadPool& pool, size_t used_bytes) {
  // Clearing the old pages is quicker than having the kernel hand out new ones.
  pool.share(used_bytes, size_t{4} << 20,
             [&](size_t begin, size_t end) { std::memset(table_.as<char>() + begin, 0, end - begin); });
  constexpr size_t piece = size_t{1} << 16;
  for (const Range run : ids()) {
    shared_ = pool.size() > 1 && run.size() > piece;
    pool.share(run.size(), piece, [&](size_t begin, size_t end) {
      with_access([&](const auto& access) {
        access.enter({static_cast<uint32_t>(run.begin + begin), static_cast<uint32_t>(run.begin + end)});
      });
    });
  }
}

std::vector<Range> Store::ids() const {
  std::vector<Range> gaps{{id_end(), id_end()}};
  for (const Writer& writer : writers_) {
    if (!writer.unused_.empty()) gaps.push_back(writer.unused_);
  }
  for (size_t i = leftovers_taken_; i < leftovers_.size(); ++i) gaps.push_back({leftovers_[i], leftovers_[i] + 1});
  std::ranges::sort(gaps, {}, &Range::begin);
  std::vector<Range> runs;
  uint32_t next = 0;
  for (const Range gap : gaps) {
    if (next < gap.begin) runs.push_back({next, gap.begin});
    next = gap.end;
  }
  return runs;
}

uint64_t Store::size() const {
  uint64_t total = 0;
  for (const Range run : ids()) total += run.size();
  return total;
}

}  // namespace vervet
