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

  /// The width of an encoded state. Only `make_room` adds bits, and they are zero in the states encoded before.
  virtual size_t bits() const = 0;
  /// What `bits` will be after `make_room`.
  virtual size_t bits_wanted() const { return bits(); }
  /// The bytes that its own tables take, as far as they grow with the number of states.
  virtual size_t table_bytes() const { return 0; }
  /// Whether the states have become too varied for it to pay, though it still works.
  virtual bool is_outgrown() const { return false; }

  /// Returns the encoded states, which last until this thread's next call, or null if `make_room` must come first.
  virtual const Word* encode(size_t thread, const Word* states, size_t count) = 0;
  /// Encodes a state without learning from it. Returns nothing if it cannot have encoded this state before.
  virtual std::vector<Word> find(const Word* state) const = 0;
  /// Decodes in place, so `rows` must have room for the decoded states.
  virtual void decode(Word* rows, size_t count) const = 0;

  // No thread may be encoding during the calls below.
  virtual void prepare_for(size_t threads) = 0;
  virtual void set_shared(bool shared) = 0;
  /// If this throws, the encoding can still decode.
  virtual void make_room(ThreadPool& pool) = 0;
  /// Frees what only encoding needs.
  virtual void close() = 0;
};

}  // namespace vervet
