#include "search/store/quotient_set.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <thread>
#include <utility>

#include "search/store/bucket.hpp"
#include "support/hash.hpp"
#include "support/platform/virtual_memory.hpp"

namespace vervet {
namespace {

constexpr size_t line_bytes = 64;
constexpr size_t line_words = line_bytes / sizeof(Word);
constexpr uint32_t tag_bits = 8;
/// The count and the tags fit in half a cache line.
constexpr uint32_t most_bucket_slots = 31;
/// Buckets with fewer slots would fill too unevenly.
constexpr uint32_t least_bucket_slots = 12;
/// Each table is this many times as large as the next.
constexpr size_t table_ratio = 6;
constexpr double full_load_factor = 0.9;
constexpr Word count_mask = 0x7F;
constexpr Word lock_bit = 0x80;

using Cell = std::atomic<Word>;

/// Returns a bit for each of a bucket's first 32 bytes that equals `tag`.
uint32_t bytes_matching(const Cell* bucket, uint8_t tag) {
#ifdef __SSE2__
  // The thread sanitizer may skip these loads, for the reason that Bucket::matching gives.
  const auto half = [&](int index) __attribute__((no_sanitize("thread"))) {
    const __m128i bytes = _mm_load_si128(reinterpret_cast<const __m128i*>(bucket) + index);
    return static_cast<uint32_t>(_mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(static_cast<char>(tag)))));
  };
  return half(0) | (half(1) << 16);
#else
  uint32_t found = 0;
  for (uint32_t i = 0; i <= most_bucket_slots; ++i)
    found |= static_cast<uint8_t>(bucket[i / 8].load(std::memory_order_relaxed) >> (8 * (i % 8))) == tag ? 1U << i : 0;
  return found;
#endif
}

// A field has from 1 to 64 bits. The word with its last bit may be the one with its first, so these need no branch.

Word read_field(const Cell* bucket, uint32_t offset, uint32_t width) {
  const Word first = bucket[offset / 64].load(std::memory_order_relaxed);
  const Word last = bucket[(offset + width - 1) / 64].load(std::memory_order_relaxed);
  return ((first >> (offset % 64)) | (last << 1 << (63 - (offset % 64)))) & (~Word{0} >> (64 - width));
}

void add_bits(Cell& cell, Word bits) {
  cell.store(cell.load(std::memory_order_relaxed) | bits, std::memory_order_release);
}

/// The field must be all zeros.
void write_field(Cell* bucket, uint32_t offset, uint32_t width, Word field) {
  add_bits(bucket[offset / 64], field << (offset % 64));
  add_bits(bucket[(offset + width - 1) / 64], field >> 1 >> (63 - (offset % 64)));
}

}  // namespace

/// The set's hot code, for keys of `Words` words, or of any width where `Words` is 0.
template <size_t Words>
class QuotientSet::Access {
 public:
  explicit Access(const QuotientSet& set)
      : tables_(set.tables_),
        any_words_(words_for(set.bits_)),
        head_bits_(static_cast<uint32_t>(std::clamp<size_t>(set.bits_, 1, 64))),
        last_bits_(static_cast<uint32_t>(set.bits_ - (64 * (any_words_ - 1)))),
        head_mask_(low_bits(head_bits_)) {}

  bool contains(const Word* key) const {
    Word code = code_of(key);
    for (const Table& table : tables_) {
      const Cell* bucket = bucket_of(table, code);
      const uint32_t count = count_in(bucket);
      if (has(table, bucket, count, code, key)) return true;
      if (count < table.slots) break;
      code = scramble(code);
    }
    return false;
  }

  Inserted insert(const Word* keys, size_t count, size_t most, Word* added, bool shared) const {
    Queries queries;
    Inserted result;
    for (; result.seen < count; result.seen = std::min(count, result.seen + block)) {
      const Word* first = keys + (result.seen * words());
      drop_known(queries, first, std::min(block, count - result.seen), shared);
      for (size_t k = 0; k < queries.count; ++k) {
        const Word* key = first + (queries.rows[k] * words());
        const Outcome outcome = add(key, queries.codes[k], result.added < most, shared);
        if (outcome == Outcome::NoPlace) return {result.seen + queries.rows[k], result.added};
        if (outcome == Outcome::Known) continue;
        for (size_t i = 0; added != nullptr && i < words(); ++i) added[(result.added * words()) + i] = key[i];
        ++result.added;
      }
    }
    return result;
  }

 private:
  /// The buckets of this many keys stay in the processor's cache between the two stages of an insertion.
  static constexpr size_t block = 512;

  struct Queries {
    size_t count;
    std::array<uint32_t, block> rows;
    std::array<Word, block> codes;
  };
  enum class Outcome : uint8_t { Known, Added, NoPlace };

  size_t words() const { return Words > 0 ? Words : any_words_; }
  uint32_t width_of_word(size_t index) const { return index + 1 < words() ? 64 : last_bits_; }

  /// Each step can be undone, so no two values of `head_bits_` bits give the same result.
  Word scramble(Word code) const {
    const uint32_t half = (head_bits_ + 1) / 2;
    code = (code * golden_ratio) & head_mask_;
    code = ((code ^ (code >> half)) * 0xD6E8FEB86659FD93) & head_mask_;
    return code ^ (code >> half);
  }

  /// The other words are stored whole, so the code and they together still determine the first word.
  Word code_of(const Word* key) const {
    return scramble(words() == 1 ? key[0] : key[0] ^ hash_words({key + 1, words() - 1}));
  }

  /// The codes of one bucket are consecutive, so their low bits tell them apart.
  Cell* bucket_of(const Table& table, Word code) const {
    __extension__ const auto scaled = static_cast<unsigned __int128>(code << (64 - head_bits_)) * table.buckets;
    return table.words + (static_cast<Word>(scaled >> 64) * table.bucket_words);
  }

  static uint32_t count_in(const Cell* bucket) {
    return static_cast<uint32_t>(bucket->load(std::memory_order_acquire) & count_mask);
  }
  static uint32_t offset_of(const Table& table, uint32_t slot) {
    return (tag_bits * (1 + table.slots)) + (slot * table.rest_bits);
  }
  static Word head_of(const Table& table, Word code) {
    return (code >> tag_bits) & (~Word{0} >> (64 - table.head_bits));
  }
  static uint32_t slots_matching(const Cell* bucket, uint32_t count, Word code) {
    return (bytes_matching(bucket, static_cast<uint8_t>(code)) >> 1) & ((1U << count) - 1);
  }

  bool rest_equals(const Table& table, const Cell* bucket, uint32_t slot, Word code, const Word* key) const {
    uint32_t offset = offset_of(table, slot);
    Word difference = read_field(bucket, offset, table.head_bits) ^ head_of(table, code);
    offset += table.head_bits;
    for (size_t i = 1; i < words(); ++i, offset += 64)
      difference |= read_field(bucket, offset, width_of_word(i)) ^ key[i];
    return difference == 0;
  }

  bool has(const Table& table, const Cell* bucket, uint32_t count, Word code, const Word* key) const {
    for (uint32_t slots = slots_matching(bucket, count, code); slots != 0; slots &= slots - 1) {
      if (rest_equals(table, bucket, lowest_bit(slots), code, key)) return true;
    }
    return false;
  }

  [[gnu::always_inline]] static void fetch(const Table& table, const Cell* bucket) {
    __builtin_prefetch(bucket);
    for (size_t word = line_words; word < table.bucket_words; word += line_words) __builtin_prefetch(bucket + word);
  }

  /// Fills `queries` with the keys that are not in the first likely slot of the first table, which most known keys are,
  /// and starts to fetch the other buckets that those will need. A branch here would often be mispredicted.
  void drop_known(Queries& queries, const Word* keys, size_t count, bool shared) const {
    constexpr size_t ahead = 24;
    const Table table = tables_[0];
    std::array<uint32_t, block> overflowing;
    size_t kept = 0;
    size_t overflows = 0;
    for (size_t k = 0; k < count + ahead; ++k) {
      if (k < count) fetch(table, bucket_of(table, queries.codes[k] = code_of(keys + (k * words()))));
      if (k < ahead) continue;
      const size_t row = k - ahead;
      const Word code = queries.codes[row];
      const Cell* bucket = bucket_of(table, code);
      const uint32_t filled = count_in(bucket);
      const uint32_t slots = slots_matching(bucket, filled, code);
      const uint32_t likely = lowest_bit(slots | (1U << (table.slots - 1)));
      const size_t is_unknown = static_cast<size_t>(slots == 0) |
                                static_cast<size_t>(!rest_equals(table, bucket, likely, code, keys + (row * words())));
      queries.rows[kept] = static_cast<uint32_t>(row);
      queries.codes[kept] = code;
      overflowing[overflows] = static_cast<uint32_t>(kept);
      overflows += is_unknown & static_cast<size_t>(filled == table.slots);
      kept += is_unknown;
    }
    queries.count = kept;
    for (size_t k = 0; k < overflows; ++k) {
      Word code = queries.codes[overflowing[k]];
      for (size_t next = 1; next < std::min<size_t>(3, tables_.size()); ++next) {
        code = scramble(code);
        fetch(tables_[next], bucket_of(tables_[next], code));
      }
    }
    // Taking a lock would otherwise wait, one bucket at a time, for the other cores to give up their copies.
    for (size_t k = 0; shared && k < kept; ++k) __builtin_prefetch(bucket_of(table, queries.codes[k]), 1);
  }

  /// A bucket never loses a key, so one that is seen to be full, and without this key, stays so.
  Outcome add(const Word* key, Word code, bool may_add, bool shared) const {
    for (const Table* table = tables_.data(); table != tables_.data() + tables_.size();) {
      Cell* bucket = bucket_of(*table, code);
      const uint32_t count = count_in(bucket);
      if (has(*table, bucket, count, code, key)) return Outcome::Known;
      if (count == table->slots) {
        ++table;
        code = scramble(code);
      } else if (!may_add) {
        break;
      } else if (!shared || lock(bucket, count)) {
        fill(*table, bucket, count, code, key);
        return Outcome::Added;
      }
    }
    return Outcome::NoPlace;
  }

  /// Returns false if another thread has added to the bucket since it had `count` keys, or is doing so.
  static bool lock(Cell* bucket, uint32_t count) {
    Word first = bucket->load(std::memory_order_relaxed);
    if ((first & lock_bit) != 0) std::this_thread::yield();
    return (first & (count_mask | lock_bit)) == count &&
           bucket->compare_exchange_strong(first, first | lock_bit, std::memory_order_acquire);
  }

  /// Readers look only at the slots that are counted, so the count is raised last. That also opens the lock.
  void fill(const Table& table, Cell* bucket, uint32_t slot, Word code, const Word* key) const {
    uint32_t offset = offset_of(table, slot);
    write_field(bucket, offset, table.head_bits, head_of(table, code));
    offset += table.head_bits;
    for (size_t i = 1; i < words(); ++i, offset += 64) write_field(bucket, offset, width_of_word(i), key[i]);
    add_bits(bucket[(slot + 1) / 8], (code & low_bits(tag_bits)) << (tag_bits * ((slot + 1) % 8)));
    bucket->store((bucket->load(std::memory_order_relaxed) & ~lock_bit) + 1, std::memory_order_release);
  }

  std::span<const Table> tables_;
  size_t any_words_;
  uint32_t head_bits_;
  uint32_t last_bits_;
  Word head_mask_;
};

/// The table has at least one bucket, even if that takes more than `bytes`.
QuotientSet::Table QuotientSet::lay_out(size_t bits, size_t bytes) {
  const size_t in_first_word = std::min<size_t>(bits, 64);
  for (size_t lines = 1;; ++lines) {
    const size_t buckets = std::max<size_t>(1, bytes / (lines * line_bytes));
    const size_t implied = bits_for(buckets) - 1;
    const size_t head_bits = std::max(in_first_word, implied + tag_bits + 1) - implied - tag_bits;
    const size_t rest_bits = head_bits + bits - in_first_word;
    const size_t slots =
        std::min<size_t>(most_bucket_slots, ((8 * lines * line_bytes) - tag_bits) / (tag_bits + rest_bits));
    if (slots < least_bucket_slots) continue;
    return {.buckets = buckets,
            .bucket_words = static_cast<uint32_t>(lines * line_words),
            .slots = static_cast<uint32_t>(slots),
            .head_bits = static_cast<uint32_t>(head_bits),
            .rest_bits = static_cast<uint32_t>(rest_bits)};
  }
}

double QuotientSet::bytes_per_key(size_t bits, uint64_t keys) {
  const Table table = lay_out(bits, keys * std::max<size_t>(2, bits / 16));
  return static_cast<double>(table.bucket_words * sizeof(Word)) / table.slots / full_load_factor;
}

QuotientSet::QuotientSet(size_t bits, size_t bytes, MemoryBudget& memory) : bits_(bits), pages_(memory) {
  constexpr uint64_t least_buckets = 16;
  // Pages would round the size up.
  size_t left = bytes >= huge_page_bytes ? bytes / huge_page_bytes * huge_page_bytes : bytes;
  size_t words = 0;
  do {
    const Table& table = tables_.emplace_back(lay_out(bits, left - (left / table_ratio)));
    words += table.buckets * table.bucket_words;
    left -= std::min(left, table.buckets * table.bucket_words * sizeof(Word));
  } while (tables_.back().buckets >= least_buckets);
  pages_.grow(words * sizeof(Word));
  Cell* next = pages_.as<Cell>();
  for (Table& table : tables_) table.words = std::exchange(next, next + (table.buckets * table.bucket_words));
}

QuotientSet::Inserted QuotientSet::insert(const Word* keys, size_t count, size_t most, Word* added, bool shared) {
  if (bits_ <= 64) return Access<1>(*this).insert(keys, count, most, added, shared);
  if (bits_ <= 128) return Access<2>(*this).insert(keys, count, most, added, shared);
  return Access<0>(*this).insert(keys, count, most, added, shared);
}

bool QuotientSet::contains(const Word* key) const { return Access<0>(*this).contains(key); }

}  // namespace vervet
