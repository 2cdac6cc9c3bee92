// A shorter form for the states in a Store, learnt from those that it has seen. Each is exact: two states have the
// same form only if they are equal.
#pragma once

#include <vector>

#include "support/bits.hpp"
#include "support/thread_pool.hpp"

namespace vervet {

class Encoding {
 public:
  Encoding() = default;
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;
  virtual ~Encoding() = default;

  /// Of an encoded state. Only `make_room` adds bits, and they are zero in the states encoded before.
  virtual size_t bits() const = 0;
  /// What `bits` will be after `make_room`.
  virtual size_t bits_wanted() const { return bits(); }
  /// What its own tables take, as far as that grows with the number of states.
  virtual size_t table_bytes() const { return 0; }
  /// Whether the states have become too varied for it to pay, though it still works.
  virtual bool is_outgrown() const { return false; }

  /// The encoded states, which last until this thread's next call, or null if it must `make_room` first.
  virtual const Word* encode(size_t thread, const Word* states, size_t count) = 0;
  /// Empty if it has never encoded a state like this.
  virtual std::vector<Word> find(const Word* state) const = 0;
  /// In place: `rows` has room for the decoded states.
  virtual void decode(Word* rows, size_t count) const = 0;

  // No thread may be encoding during these.
  virtual void prepare_for(size_t threads) = 0;
  virtual void set_shared(bool shared) = 0;
  /// Throws std::bad_alloc, and can then still decode.
  virtual void make_room(ThreadPool& pool) = 0;
  /// Frees what only encoding needs.
  virtual void close() = 0;
};

}  // namespace vervet
