#include "search/store/store.hpp"

#include <stdexcept>

#include "search/store/compact_table.hpp"
#include "search/store/dictionary_encoding.hpp"
#include "search/store/tree_compression.hpp"
#include "support/budget.hpp"

namespace vervet {
namespace {

/// Makes room in the encoding as often as it needs. Returns null if the encoding is outgrown.
const Word* encode_with_room(Encoding& encoding, const Word* states, size_t count, ThreadPool& pool) {
  while (true) {
    if (const Word* encoded = encoding.encode(0, states, count)) return encoded;
    if (encoding.is_outgrown()) return nullptr;
    encoding.make_room(pool);
  }
}

}  // namespace

/// An encoding, and the bytes that the store would take with it.
struct Store::Trial {
  std::unique_ptr<Encoding> encoding;
  size_t bytes = 0;
};

Store::Store(uint64_t state_bits, uint64_t max_states, MemoryBudget& memory, const std::atomic<bool>* give_up,
             size_t trial_bytes)
    : state_bits_(state_bits),
      max_states_(max_states),
      table_(state_bits, max_states, memory, give_up),
      memory_(memory),
      give_up_(give_up),
      first_trial_bytes_(trial_bytes),
      next_trial_bytes_(trial_bytes) {}

Store::~Store() = default;

Store::Writer::Writer(Store& store)
    : store_(store), plain_(store.table_.new_writer()), recent_(words_for(store.state_bits_), store.memory_) {}

void Store::Writer::take_new_ids(BigVector<IdRange>& ranges) {
  const size_t before = ranges.size();
  plain_.take_new_ids(ranges);
  if (store_.compact_ == nullptr) return;
  std::vector<IdRange>& runs = store_.compact_->writer(plain_.number()).new_ids();
  // A depth-first search needs one run for each round, even for that in which the table changed.
  for (const IdRange run : runs) ranges.size() > before ? append_run(ranges, run) : ranges.push_back(run);
  runs.clear();
}

uint64_t Store::max_states() const {
  return is_compact() ? max_states_ : std::min<uint64_t>(max_states_, StateTable::most_states);
}

uint64_t Store::size() const {
  uint64_t total = 0;
  for (const Writer& writer : writers_) total += writer.states_added();
  return total;
}

std::vector<IdRange> Store::all_ids() const {
  if (is_compact()) return compact_->log().ids();
  const std::vector<Range> runs = table_.ids();
  return {runs.begin(), runs.end()};
}

Store::Writer& Store::new_writer() {
  Writer& writer = writers_.emplace_back(*this);
  for (const auto& encoding : encodings_) encoding->prepare_for(writers_.size());
  if (is_compact()) compact_->prepare_for(writers_.size());
  return writer;
}

void Store::set_shared(bool shared) {
  shared_ = shared;
  table_.set_shared(shared);
  if (is_compact()) compact_->set_shared(shared);
  for (const auto& encoding : encodings_) encoding->set_shared(shared);
}

void Store::close() {
  table_.close();
  if (is_compact()) compact_->close();
  for (Writer& writer : writers_) writer.recent_.close();
  for (const auto& encoding : encodings_) encoding->close();
}

bool Store::insert(Writer& writer, const Word* states, size_t count, StateId* ids) {
  if (count == 0) return true;
  if (ids != nullptr || !drops_repeats_) return encode_and_insert(writer, states, count, ids);
  const size_t words = words_for(state_bits_);
  const std::span<const Word> unseen = writer.recent_.drop_repeats({states, count * words});
  if (unseen.empty() || encode_and_insert(writer, unseen.data(), unseen.size() / words, nullptr)) return true;
  // The cache now lists states that did not get in.
  writer.recent_.clear();
  return false;
}

bool Store::encode_and_insert(Writer& writer, const Word* states, size_t count, StateId* ids) {
  for (const auto& encoding : encodings_) {
    states = encoding->encode(writer.number(), states, count);
    if (states == nullptr) return false;
  }
  if (!is_compact()) return table_.insert(writer.plain_, states, count, ids);
  CompactTable::Writer& own = compact_->writer(writer.number());
  const bool fitted = compact_->insert(own, states, count);
  writer.added_since_compaction_ = own.states_added();
  return fitted;
}

/// There must be an encoding. Returns nothing if the state cannot have been stored.
std::vector<Word> Store::encoded_form(const Word* state) const {
  std::vector<Word> encoded = encodings_[0]->find(state);
  for (size_t i = 1; i < encodings_.size() && !encoded.empty(); ++i) encoded = encodings_[i]->find(encoded.data());
  return encoded;
}

std::optional<StateId> Store::find(const Word* state) const {
  if (is_compact()) throw std::logic_error("a compact store cannot look an id up");
  if (encodings_.empty()) return table_.find(state);
  const std::vector<Word> encoded = encoded_form(state);
  return encoded.empty() ? std::nullopt : table_.find(encoded.data());
}

bool Store::contains(const Word* state) const {
  if (!is_compact()) return find(state).has_value();
  if (encodings_.empty()) return compact_->contains(state);
  const std::vector<Word> encoded = encoded_form(state);
  return !encoded.empty() && compact_->contains(encoded.data());
}

void Store::decode(Word* rows, size_t count, size_t kept) const {
  for (size_t i = encodings_.size(); i-- > kept;) encodings_[i]->decode(rows, count);
}

void Store::load_plain(Range ids, size_t kept, Word* out) const {
  table_.load(ids, out);
  decode(out, ids.size(), kept);
}

void Store::load(IdRange ids, Word* out) const {
  if (!is_compact()) return load_plain(ids.narrow(), 0, out);
  compact_->log().load(ids, out);
  decode(out, ids.size(), 0);
}

bool Store::make_room(ThreadPool& pool) {
  const bool has_room = make_any_room(pool);
  drops_repeats_ = is_compact() || !encodings_.empty() || table_.is_too_wide_to_cache();
  table_.set_caching(!drops_repeats_);
  return has_room;
}

bool Store::make_any_room(ThreadPool& pool) {
  if (is_compact() || compact_if_due(pool)) return make_compact_room(pool);
  try {
    return make_plain_room(pool);
  } catch (const std::bad_alloc&) {
    if (!compact_instead_of_failing(pool)) throw;
  }
  return make_compact_room(pool);
}

bool Store::make_plain_room(ThreadPool& pool) {
  // If the log took the very last of the memory, something that cannot be made compact might be the one to run out.
  if (compaction_states_ && table_.must_grow() && memory_.left() < table_.log_bytes() / 64) throw std::bad_alloc();
  make_room_in_encodings(pool);
  if (table_.must_grow()) try_encodings(pool);
  return table_.make_room(pool);
}

void Store::make_room_in_encodings(ThreadPool& pool) {
  // Where memory is short, a slow encoding is better than none.
  const bool can_afford_to_drop = capacity() * bytes_before_last_encoding_ < memory_.left() / 4;
  if (!encodings_.empty() && encodings_.back()->is_outgrown() && can_afford_to_drop) drop_last_encoding(pool);
  if (encodings_.empty()) return;
  const size_t bits = encodings_.back()->bits_wanted();
  // Memory is taken first, so that running out of it leaves a log that can be read.
  table_.reserve_width(bits);
  for (const auto& encoding : encodings_) encoding->make_room(pool);
  table_.widen(bits, pool);
}

void Store::try_encodings(ThreadPool& pool) {
  const size_t words = table_.words();
  if (!next_trial_bytes_ || words == 1 || capacity() == 0) return;
  if (table_.log_bytes() < std::min(*next_trial_bytes_, memory_.left() / 2)) return;

  // Encoding costs time, so it has to save a third of the store.
  Trial best{.bytes = capacity() * (table_.state_bytes() + StateTable::usual_slot_bytes) * 2 / 3};
  if (words <= DictionaryEncoding::most_words && DictionaryEncoding::reserved_bytes(words) < memory_.left() / 4) {
    try_encoding(std::make_unique<DictionaryEncoding>(words, memory_), best, pool);
  }
  if (words > TreeCompression::part_words &&
      try_encoding(std::make_unique<TreeCompression>(words, memory_, give_up_), best, pool)) {
    next_trial_bytes_ = first_trial_bytes_;
  } else if (best.encoding == nullptr && next_trial_bytes_ == first_trial_bytes_) {
    // Parts repeat more as a search goes on, so there is a second trial.
    next_trial_bytes_ = 6 * first_trial_bytes_;
  } else {
    // Either that one failed too, or the dictionary encoding won. It may grow wider, so no other can follow it.
    next_trial_bytes_.reset();
  }
  if (best.encoding != nullptr) add_encoding(std::move(best.encoding), pool);
}

/// Encodes all the states. Returns whether that beat `best`, which it has then replaced.
bool Store::try_encoding(std::unique_ptr<Encoding> encoding, Trial& best, ThreadPool& pool) const {
  constexpr uint32_t piece = 64;
  const auto bytes = [&] {
    const size_t for_each_state = StateTable::bytes_for(encoding->bits()) + StateTable::usual_slot_bytes;
    return (capacity() * for_each_state) + encoding->table_bytes();
  };
  try {
    encoding->prepare_for(writers_.size());
    std::vector<Word> states(piece * table_.words());
    for (const Range run : table_.ids()) {
      for (uint32_t first = run.begin; first < run.end; first += piece) {
        throw_if_set(give_up_);
        const Range part{first, std::min(run.end, first + piece)};
        table_.load(part, states.data());
        if (encode_with_room(*encoding, states.data(), part.size(), pool) == nullptr) return false;
        if (bytes() > best.bytes) return false;
      }
    }
  } catch (const std::bad_alloc&) {
    return false;
  }
  if (encoding->is_outgrown()) return false;
  best.bytes = bytes();
  best.encoding = std::move(encoding);
  return true;
}

void Store::add_encoding(std::unique_ptr<Encoding> encoding, ThreadPool& pool) {
  table_.reserve_width(encoding->bits());
  bytes_before_last_encoding_ = table_.state_bytes();
  Encoding& added = *encodings_.emplace_back(std::move(encoding));
  // It has seen all these states in its trial, so it needs no more room.
  table_.rewrite(added.bits(), [&](const Word* states, size_t count) { return added.encode(0, states, count); }, pool);
  added.set_shared(shared_);
}

void Store::drop_last_encoding(ThreadPool& pool) {
  const size_t bits = 8 * bytes_before_last_encoding_;
  table_.reserve_width(bits);
  const std::unique_ptr<Encoding> dropped = std::move(encodings_.back());
  encodings_.pop_back();
  next_trial_bytes_ = first_trial_bytes_;
  const auto decode = [&](Word* states, size_t count) {
    dropped->decode(states, count);
    return states;
  };
  table_.rewrite(bits, decode, pool);
}

}  // namespace vervet
