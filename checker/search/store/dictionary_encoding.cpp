#include "search/store/dictionary_encoding.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace vervet {
namespace {

constexpr size_t digit_bits = 16;
constexpr size_t digits_per_word = 64 / digit_bits;
constexpr size_t byte_values = 256;
/// Each column has a few masks to spare, so that the columns' zeros do not all fall in one set of the processor's
/// cache.
constexpr size_t masks_per_column = (size_t{1} << digit_bits) + 24;

uint16_t digit_of(Word word, size_t place) { return static_cast<uint16_t>(word >> (digit_bits * place)); }

uint16_t digit_in(const Word* state, size_t column) {
  return digit_of(state[column / digits_per_word], column % digits_per_word);
}

/// The part of `ranks_` that is for one word of a state and one word of its encoding.
constexpr size_t ranks_per_word = sizeof(Word) * byte_values;

Word ranks_in(Word encoded, const Word* table) {
  Word ranks = 0;
#pragma GCC unroll 8
  for (size_t byte = 0; byte < sizeof(Word); ++byte)
    ranks |= table[(byte * byte_values) + ((encoded >> (8 * byte)) % byte_values)];
  return ranks;
}

}  // namespace

size_t DictionaryEncoding::reserved_bytes(size_t words) {
  return words * digits_per_word * masks_per_column * sizeof(Mask);
}

DictionaryEncoding::DictionaryEncoding(size_t words, MemoryBudget& memory)
    : words_(words), memory_(memory), columns_(words * digits_per_word) {}

bool DictionaryEncoding::is_outgrown() const {
  // Past these limits, the look-ups for a state would take long, or mostly miss the cache.
  constexpr size_t most_look_ups = 64;
  constexpr size_t most_pages = 2048;
  const size_t width = words_for(bits_wanted());
  size_t pages = 0;
  for (const Column& column : columns_) pages += column.pages.count();
  return columns_.size() * width > most_look_ups || pages * width > most_pages || bits_wanted() > words_ * 64 * 3 / 4;
}

DictionaryEncoding::Mask& DictionaryEncoding::mask(size_t part, size_t column, Digit digit) const {
  return masks_[part].as<Mask>()[(column * masks_per_column) + digit];
}

bool DictionaryEncoding::look_up(const Word* states, size_t count, Word* encoded) const {
  const size_t width = words_for(bits_);
  const size_t words = words_;
  bool all_known = true;
  for (size_t part = 0; part < width; ++part) {
    const Mask* const first_masks = masks_[part].as<Mask>();
    const Word* digits = states;
    for (size_t row = 0; row < count; ++row) {
      Word common = ~Word{0};
      const Mask* masks = first_masks;
      for (const Word* const end = digits + words; digits != end;
           ++digits, masks += digits_per_word * masks_per_column) {
        const auto mask_at = [masks, word = *digits](size_t i) {
          return masks[(i * masks_per_column) + digit_of(word, i)].load(std::memory_order_relaxed);
        };
        common &= mask_at(0) & mask_at(1) & mask_at(2) & mask_at(3);
      }
      encoded[(row * width) + part] = ~common;
      all_known &= common != 0;
    }
  }
  return all_known;
}

const Word* DictionaryEncoding::encode(size_t thread, const Word* states, size_t count) {
  // Once one thread must wait, the others had better stop too.
  if (needs_room_.load(std::memory_order_relaxed)) return nullptr;
  const size_t width = words_for(bits_);
  std::vector<Word>& encoded = encoded_[thread];
  encoded.resize(std::max(encoded.size(), count * width));
  if (look_up(states, count, encoded.data())) return encoded.data();
  const std::scoped_lock lock(learning_);
  for (size_t i = 0; i < count * width; ++i) {
    if (encoded[i] != ~Word{0}) continue;
    const size_t row = i / width;
    if (!learn(states + (row * words_))) return nullptr;
    look_up(states + (row * words_), 1, &encoded[row * width]);
  }
  return encoded.data();
}

std::vector<Word> DictionaryEncoding::find(const Word* state) const {
  for (size_t column = 0; column < columns_.size(); ++column) {
    if (!knows(column, digit_in(state, column))) return {};
  }
  std::vector<Word> encoded(words_for(bits_));
  look_up(state, 1, encoded.data());
  return encoded;
}

void DictionaryEncoding::decode(Word* rows, size_t count) const {
  constexpr size_t piece = 128;
  const size_t width = words_for(bits_);
  const size_t words = words_;
  std::array<Word, piece * most_words> encoded;
  // This goes backwards, so that no row is overwritten before it is read.
  while (count > 0) {
    const size_t size = std::min(count, piece);
    count -= size;
    std::copy_n(rows + (count * width), size * width, encoded.begin());
    for (size_t word = 0; word < words; ++word) {
      std::array<const Digit*, digits_per_word> digits{};
      for (size_t i = 0; i < digits_per_word; ++i) digits[i] = columns_[(word * digits_per_word) + i].digits.data();
      const Word* table = &ranks_[word * ranks_per_word];
      for (size_t row = 0; row < size; ++row) {
        Word ranks = ranks_in(encoded[row * width], table);
        for (size_t part = 1; part < width; ++part)
          ranks |= ranks_in(encoded[(row * width) + part], table + (part * words * ranks_per_word));
        const auto digit = [&](size_t i) { return Word{digits[i][digit_of(ranks, i)]} << (digit_bits * i); };
        rows[((count + row) * words) + word] = digit(0) | digit(1) | digit(2) | digit(3);
      }
    }
  }
}

bool DictionaryEncoding::learn(const Word* state) {
  for (size_t index = 0; index < columns_.size(); ++index) {
    Column& column = columns_[index];
    const Digit digit = digit_in(state, index);
    if (knows(index, digit)) continue;
    if (column.seen == column.digits.size()) {
      column.needs_bit = true;
      needs_room_ = true;
    } else {
      column.digits[column.seen] = digit;
      column.pages.set((digit * column.pages.size()) >> digit_bits);
      set_masks(index, column.seen++);
    }
  }
  return !needs_room_;
}

void DictionaryEncoding::set_masks(size_t column, size_t rank) {
  const std::vector<uint32_t>& places = columns_[column].places;
  std::array<Word, most_words> pattern{};
  for (size_t i = 0; i < places.size(); ++i) set_bits(pattern.data(), places[i], 1, (rank >> i) & 1);
  for (size_t part = 0; part < masks_.size(); ++part)
    mask(part, column, columns_[column].digits[rank]).store(~pattern[part], std::memory_order_relaxed);
}

void DictionaryEncoding::add_bit(size_t column) {
  std::vector<uint32_t>& places = columns_[column].places;
  const size_t word = column / digits_per_word;
  const size_t encoded_word = bits_ / 64;
  const size_t encoded_byte = bits_ % 64 / 8;
  const size_t rank_bit = (column % digits_per_word * digit_bits) + places.size();
  Word* table = &ranks_[(((encoded_word * words_) + word) * ranks_per_word) + (encoded_byte * byte_values)];
  for (size_t value = 0; value < byte_values; ++value) set_bits(&table[value], rank_bit, 1, (value >> (bits_ % 8)) & 1);
  places.push_back(static_cast<uint32_t>(bits_++));
  columns_[column].digits.resize(size_t{1} << places.size());
}

size_t DictionaryEncoding::bits_wanted() const {
  return bits_ + static_cast<size_t>(std::ranges::count_if(columns_, &Column::needs_bit));
}

void DictionaryEncoding::make_room(ThreadPool& /*pool*/) {
  if (!needs_room_) return;
  const size_t width = words_for(bits_wanted());
  ranks_.resize(width * words_ * ranks_per_word);
  for (Column& column : columns_) column.digits.reserve(column.digits.size() * (column.needs_bit ? 2 : 1));
  while (masks_.size() < width) {
    masks_.emplace_back(memory_, reserved_bytes(words_)).expect_sparse_use();
    for (size_t column = 0; column < columns_.size(); ++column) {
      for (size_t rank = 0; rank < columns_[column].seen; ++rank) set_masks(column, rank);
    }
  }
  for (size_t column = 0; column < columns_.size(); ++column) {
    if (std::exchange(columns_[column].needs_bit, false)) add_bit(column);
  }
  needs_room_ = false;
}

}  // namespace vervet
