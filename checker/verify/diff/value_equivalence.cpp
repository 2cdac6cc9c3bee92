#include "verify/diff/value_equivalence.hpp"

#include <algorithm>

#include "ir/unpack.hpp"
#include "support/hash.hpp"

namespace vervet {
namespace {

using ir::Type;
using Kind = Type::Kind;

constexpr unsigned equal_pair_cache_bits = 14;

}  // namespace

ValueEquivalence::ValueEquivalence(const Type& old_type, uint64_t old_offset, const Type& new_type, uint64_t new_offset)
    : old_(&old_type), new_(&new_type), old_offset_(old_offset), new_offset_(new_offset), method_(choose_method()) {}

ValueEquivalence::Method ValueEquivalence::choose_method() {
  const auto both = [&](Kind kind) { return old_->is(kind) && new_->is(kind); };
  if (packed_alike(old_, new_)) return Method::Bits;
  if (both(Kind::Integer)) return Method::Integers;
  if ((both(Kind::List) && old_->is_sorted() == new_->is_sorted()) ||
      (both(Kind::Array) && packed_alike(old_->index, new_->index))) {
    parts_.emplace_back(*old_->element, old_->header_bits(), *new_->element, new_->header_bits());
    return Method::Elements;
  }
  if (both(Kind::Record) && std::ranges::is_permutation(old_->names, new_->names)) {
    for (size_t i = 0; i < old_->names.size(); ++i) {
      const auto j = static_cast<size_t>(std::ranges::find(new_->names, old_->names[i]) - new_->names.begin());
      parts_.emplace_back(*old_->parts[i], old_->offsets[i], *new_->parts[j], new_->offsets[j]);
    }
    return Method::Fields;
  }
  if (old_->bits + new_->bits < 64) equal_pairs_ = std::vector<std::atomic<Word>>(size_t{1} << equal_pair_cache_bits);
  return Method::Unpacked;
}

bool ValueEquivalence::holds(const Word* old_words, const Word* new_words, uint64_t old_shift,
                             uint64_t new_shift) const {
  const uint64_t old_at = old_offset_ + old_shift;
  const uint64_t new_at = new_offset_ + new_shift;
  switch (method_) {
    case Method::Bits:
      for (uint64_t done = 0; done < old_->bits; done += 64) {
        const uint64_t width = std::min<uint64_t>(64, old_->bits - done);
        if (get_bits(old_words, old_at + done, width) != get_bits(new_words, new_at + done, width)) return false;
      }
      return true;
    case Method::Integers:
      return get_bits(old_words, old_at, old_->bits) + static_cast<Word>(old_->bias()) ==
             get_bits(new_words, new_at, new_->bits) + static_cast<Word>(new_->bias());
    case Method::Fields:
      return std::ranges::all_of(
          parts_, [&](const ValueEquivalence& part) { return part.holds(old_words, new_words, old_at, new_at); });
    case Method::Elements: {
      const bool is_list = old_->is(Kind::List);
      const uint64_t length = is_list ? get_bits(old_words, old_at, old_->header_bits()) : old_->length;
      if (is_list && length != get_bits(new_words, new_at, new_->header_bits())) return false;
      for (uint64_t i = 0; i < length; ++i) {
        if (!parts_[0].holds(old_words, new_words, old_at + (i * old_->stride()), new_at + (i * new_->stride()))) {
          // The two models may put the same members in different orders.
          return old_->is_sorted() && are_equal_unpacked(old_words, new_words, old_at, new_at);
        }
      }
      return true;
    }
    case Method::Unpacked: break;
  }
  return are_equal_unpacked(old_words, new_words, old_at, new_at);
}

bool ValueEquivalence::are_equal_unpacked(const Word* old_words, const Word* new_words, uint64_t old_at,
                                          uint64_t new_at) const {
  const auto unpacked_are_equal = [&] {
    return canonical_text(unpack(*old_, old_words, old_at)) == canonical_text(unpack(*new_, new_words, new_at));
  };
  if (equal_pairs_.empty()) return unpacked_are_equal();
  // The top bit tells a pair of zeros from an empty slot.
  const Word pair = (Word{1} << 63) | (get_bits(old_words, old_at, old_->bits) << new_->bits) |
                    get_bits(new_words, new_at, new_->bits);
  std::atomic<Word>& slot = equal_pairs_[fibonacci_hash(pair, equal_pair_cache_bits)];
  if (slot.load(std::memory_order_relaxed) == pair) return true;
  if (!unpacked_are_equal()) return false;
  slot.store(pair, std::memory_order_relaxed);
  return true;
}

}  // namespace vervet
