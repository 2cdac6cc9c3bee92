#include "search/store/state_file.hpp"

#include <algorithm>
#include <cstring>

namespace vervet {
namespace {

size_t packed_bytes(size_t bits) { return std::max<size_t>(1, (bits + 7) / 8); }

/// Spreads byte-packed states out to `words` words each, in place. It goes backwards, so that nothing is overwritten
/// before it is read.
void unpack_states(Word* rows, size_t count, size_t state_bytes, size_t words) {
  const auto* packed = reinterpret_cast<const uint8_t*>(rows);
  for (size_t row = count; row-- > 0;) {
    for (size_t index = words; index-- > 0;) {
      const size_t offset = index * sizeof(Word);
      Word word = 0;
      if (offset < state_bytes) {
        std::memcpy(&word, packed + (row * state_bytes) + offset, sizeof word);
        word &= low_bits(8 * (state_bytes - offset));
      }
      rows[(row * words) + index] = word;
    }
  }
}

}  // namespace

StateFile::StateFile(std::unique_ptr<UnnamedFile> file, size_t bits)
    : file_(std::move(file)), segments_{{.state_bytes = packed_bytes(bits)}} {}

IdRange StateFile::append(const Word* states, size_t count) {
  constexpr size_t bytes_per_write = size_t{256} << 10;
  const size_t state_bytes = segments_.back().state_bytes;
  const size_t width = words();
  const std::scoped_lock lock(mutex_);
  const size_t before = waiting_.size();
  // Whole words are copied, and each state overwrites the spare bytes of the one before.
  waiting_.resize(before + (count * state_bytes) + sizeof(Word));
  uint8_t* out = &waiting_[before];
  for (size_t row = 0; row < count; ++row, out += state_bytes) {
    for (size_t index = 0; index < width; ++index) std::memcpy(out + (index * sizeof(Word)), states++, sizeof(Word));
  }
  waiting_.resize(waiting_.size() - sizeof(Word));
  if (waiting_.size() >= bytes_per_write) is_due_ = true;
  id_end_ += count;
  return {id_end_ - count, id_end_};
}

void StateFile::write_if_due() {
  if (!is_due_.load(std::memory_order_relaxed)) return;
  const std::scoped_lock lock(mutex_);
  file_->write(bytes_written_, waiting_);
  bytes_written_ += waiting_.size();
  waiting_.clear();
  is_due_ = false;
}

void StateFile::read(uint64_t offset, std::span<uint8_t> bytes) const {
  size_t in_file = bytes.size();
  if (offset + bytes.size() > bytes_written_) {
    const std::scoped_lock lock(mutex_);
    const uint64_t written = bytes_written_;
    in_file = std::clamp(written, offset, offset + bytes.size()) - offset;
    if (in_file < bytes.size())
      std::memcpy(&bytes[in_file], &waiting_[offset + in_file - written], bytes.size() - in_file);
  }
  file_->read(offset, bytes.first(in_file));
}

void StateFile::load(IdRange ids, Word* out) const {
  const size_t width = words();
  while (!ids.empty()) {
    const auto next =
        std::ranges::upper_bound(segments_, ids.begin, {}, [](const Segment& each) { return each.ids.begin; });
    const Segment& segment = *std::prev(next);
    const size_t count = (next == segments_.end() ? ids.end : std::min(ids.end, next->ids.begin)) - ids.begin;
    read(segment.offset + ((ids.begin - segment.ids.begin) * segment.state_bytes),
         {reinterpret_cast<uint8_t*>(out), count * segment.state_bytes});
    unpack_states(out, count, segment.state_bytes, width);
    out += count * width;
    ids.begin += count;
  }
}

void StateFile::begin_segment(uint64_t id, size_t state_bytes) {
  segments_.back().ids.end = id_end_;
  segments_.push_back({{id, id}, bytes_written_ + waiting_.size(), state_bytes});
  id_end_ = id;
}

void StateFile::widen(size_t bits) {
  if (packed_bytes(bits) > segments_.back().state_bytes) begin_segment(id_end_, packed_bytes(bits));
}

void StateFile::skip_to(uint64_t id) {
  if (id > id_end_) begin_segment(id, segments_.back().state_bytes);
}

std::vector<IdRange> StateFile::ids() const {
  std::vector<IdRange> runs;
  for (const Segment& segment : segments_)
    append_run(runs, {segment.ids.begin, &segment == &segments_.back() ? id_end_ : segment.ids.end});
  return runs;
}

}  // namespace vervet
