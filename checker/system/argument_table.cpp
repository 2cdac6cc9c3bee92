#include "system/argument_table.hpp"

#include <algorithm>
#include <new>

#include "support/hash.hpp"

namespace vervet {

ArgumentTable::ArgumentTable(std::span<const uint32_t> sizes, uint32_t capacity) : capacity_(capacity), slots_(16) {
  for (const uint32_t size : sizes) offsets_.push_back(offsets_.back() + bits_for(size - 1));
  rows_.resize(row_words());
  first_row_ = rows_.data();
}

uint32_t ArgumentTable::propose(std::span<const uint32_t> ranks) {
  for (size_t i = 0; i < ranks.size(); ++i) set_bits(rows_.data(), offset(i), width(i), ranks[i]);
  return capacity_ - 1;
}

uint32_t& ArgumentTable::slot_for(std::span<const Word> words) {
  for (Word hash = hash_words(words); true; ++hash) {
    uint32_t& slot = slots_[hash & (slots_.size() - 1)];
    if (slot == 0 || std::ranges::equal(row(slot), words)) return slot;
  }
}

uint32_t ArgumentTable::intern(std::span<const uint32_t> ranks) {
  propose(ranks);
  if (const uint32_t known = slot_for(row(0)); known != 0) return known - 1;
  // One number stays unused, so that a search of the known lists does not run on into the proposed one.
  if (size_ + 2 >= capacity_) throw std::bad_alloc();
  if (size_ >= slots_.size() / 2) {
    slots_ = std::vector<uint32_t>(2 * slots_.size());
    for (uint32_t index = 1; index <= size_; ++index) slot_for(row(index)) = index;
  }
  rows_.resize(rows_.size() + row_words());
  first_row_ = rows_.data();
  std::ranges::copy(row(0), rows_.end() - static_cast<ptrdiff_t>(row_words()));
  slot_for(row(0)) = size_ + 1;
  return size_++;
}

std::vector<uint32_t> ArgumentTable::ranks(uint32_t list) const {
  const std::span<const Word> words = row(list < size_ ? list + 1 : 0);
  std::vector<uint32_t> all(offsets_.size() - 1);
  for (size_t i = 0; i < all.size(); ++i) all[i] = static_cast<uint32_t>(get_bits(words.data(), offset(i), width(i)));
  return all;
}

}  // namespace vervet
