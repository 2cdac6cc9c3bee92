#include "search/store/rank_encoding.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <numeric>

#include "support/budget.hpp"

namespace vervet {
namespace {

/// A part that begins at some byte of a state.
struct SampledPart {
  size_t bytes = 0;
  size_t values = 1;
};

/// The longest part from `begin` that has at most `most_values` values in the sample. The states are divided into
/// classes that agree in the part, and each further byte divides those again.
SampledPart longest_part(std::span<const Word> sample, size_t words, size_t begin, size_t most_values) {
  const size_t state_bytes = words * sizeof(Word);
  const auto* bytes = reinterpret_cast<const uint8_t*>(sample.data()) + begin;
  std::vector<uint32_t> classes(sample.size() / words);
  boost::unordered_flat_map<uint32_t, uint32_t> divided;
  SampledPart part;
  for (; part.bytes < std::min(state_bytes - begin, sizeof(StatePart)); ++part.bytes) {
    divided.clear();
    for (size_t row = 0; row < classes.size(); ++row) {
      const uint32_t key = (classes[row] << 8) | bytes[(row * state_bytes) + part.bytes];
      classes[row] = divided.try_emplace(key, static_cast<uint32_t>(divided.size())).first->second;
      if (divided.size() > most_values) return part;
    }
    part.values = std::max(part.values, divided.size());
  }
  return part;
}

}  // namespace

RankEncoding::RankEncoding(size_t words, std::span<const Word> sample, MemoryBudget& memory,
                           const std::atomic<bool>* give_up)
    : words_(words) {
  const size_t state_bytes = words * sizeof(Word);
  // If most of the sample repeats the values of a part, few others are still to come.
  const size_t most_values = std::max<size_t>(256, sample.size() / words / 3);
  for (size_t begin = 0; begin < state_bytes;) {
    throw_if_set(give_up);
    const auto [bytes, values] = longest_part(sample, words, begin, most_values);
    Column& column = columns_.emplace_back();
    column.window.offset = std::min(begin, state_bytes - sizeof(StatePart));
    std::memset(reinterpret_cast<char*>(column.window.mask.data()) + (begin - column.window.offset), 0xFF, bytes);
    column.ranks = std::make_unique<PartTable>(StateTable::Ids::Dense, memory, give_up);
    add_bits(column, static_cast<uint32_t>(bits_for(values - 1)));
    begin += bytes;
  }
}

StatePart RankEncoding::Window::part_of(const Word* state) const {
  StatePart window;
  std::memcpy(window.data(), reinterpret_cast<const char*>(state) + offset, sizeof window);
  return {window[0] & mask[0], window[1] & mask[1]};
}

uint32_t RankEncoding::Column::bits_wanted() const {
  return std::max(rank_bits, static_cast<uint32_t>(bits_for(std::max(ranks->id_end(), 1U) - 1)));
}

void RankEncoding::add_bits(Column& column, uint32_t rank_bits) {
  while (column.rank_bits < rank_bits) {
    const auto width = static_cast<uint32_t>(std::min<size_t>(rank_bits - column.rank_bits, 64 - (bits_ % 64)));
    column.fields.push_back({column.rank_bits, width, bits_});
    column.rank_bits += width;
    bits_ += width;
  }
}

size_t RankEncoding::bits_wanted() const {
  size_t bits = 0;
  for (const Column& column : columns_) bits += column.bits_wanted();
  return bits;
}

size_t RankEncoding::table_bytes() const {
  size_t bytes = 0;
  for (const Column& column : columns_) bytes += column.ranks->table_bytes();
  return bytes;
}

bool RankEncoding::put_ranks(const Column& column, std::span<const uint32_t> ranks, Word* encoded) const {
  const size_t width = words_for(bits_);
  for (const Field field : column.fields) {
    const Word mask = low_bits(field.width);
    Word* out = encoded + (field.offset / 64);
    for (size_t row = 0; row < ranks.size(); ++row)
      out[row * width] |= ((ranks[row] >> field.first_bit) & mask) << (field.offset % 64);
  }
  return bits_for(std::reduce(ranks.begin(), ranks.end(), 0U, std::bit_or())) <= column.rank_bits;
}

const Word* RankEncoding::encode(size_t thread, const Word* states, size_t count) {
  Scratch& own = scratch_[thread];
  own.ranks.resize(count);
  own.encoded.assign(count * words_for(bits_), 0);
  for (const Column& column : columns_) {
    const auto for_each_part = [=, words = words_, window = column.window](const auto& number) {
      for (size_t row = 0; row < count; ++row) number(window.part_of(states + (row * words)), row);
    };
    if (!column.ranks->intern(thread, count, own.ranks.data(), for_each_part)) return nullptr;
    if (!put_ranks(column, own.ranks, own.encoded.data())) return nullptr;
  }
  return own.encoded.data();
}

std::vector<Word> RankEncoding::find(const Word* state) const {
  std::vector<Word> encoded(words_for(bits_));
  for (const Column& column : columns_) {
    const std::optional<StateId> id = column.ranks->find(column.window.part_of(state));
    if (!id || !put_ranks(column, std::array{number_of(*id)}, encoded.data())) return {};
  }
  return encoded;
}

void RankEncoding::decode(Word* rows, size_t count) const {
  const size_t width = words_for(bits_);
  const size_t words = words_;
  const std::vector<Word> encoded(rows, rows + (count * width));
  std::vector<Word> ranks;
  std::fill_n(rows, count * words, 0);
  for (const Column& column : columns_) {
    ranks.assign(count, 0);
    for (const Field field : column.fields) {
      const Word mask = low_bits(field.width);
      for (size_t row = 0; row < count; ++row)
        ranks[row] |= ((encoded[(row * width) + (field.offset / 64)] >> (field.offset % 64)) & mask) << field.first_bit;
    }
    for (size_t row = 0; row < count; ++row) {
      char* place = reinterpret_cast<char*>(rows + (row * words)) + column.window.offset;
      StatePart window;
      StatePart part;
      std::memcpy(window.data(), place, sizeof window);
      std::memcpy(part.data(), column.ranks->bytes_of(static_cast<StateId>(ranks[row])), sizeof part);
      window = {window[0] | part[0], window[1] | part[1]};
      std::memcpy(place, window.data(), sizeof window);
    }
  }
}

void RankEncoding::prepare_for(size_t threads) {
  scratch_.resize(std::max(scratch_.size(), threads));
  for (const Column& column : columns_) column.ranks->prepare_for(threads);
}

void RankEncoding::set_shared(bool shared) {
  for (const Column& column : columns_) column.ranks->set_shared(shared);
}

void RankEncoding::make_room(ThreadPool& pool) {
  // States are decoded in place, so they must not grow past their own width.
  if (bits_wanted() > 64 * words_) throw std::bad_alloc();
  for (const Column& column : columns_) column.ranks->make_room(pool);
  for (Column& column : columns_) add_bits(column, column.bits_wanted());
}

void RankEncoding::close() {
  for (const Column& column : columns_) column.ranks->close();
}

}  // namespace vervet
