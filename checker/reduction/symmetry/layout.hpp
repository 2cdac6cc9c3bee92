// A packed value as flat tables of its segments: the bit fields that a permutation moves or changes. With them, neither
// permuting a state nor colouring its points has to walk a type.
#pragma once

#include <cstring>
#include <map>

#include "ir/value_order.hpp"
#include "reduction/symmetry/group.hpp"

namespace vervet::symmetry {

/// A hash in which every bit of the result depends on every bit of `value`.
inline uint64_t scramble(uint64_t value) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = static_cast<Wide>(value) * ((value ^ 0xE7037ED1A0B428DB) | 1);
  return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
}

/// Some bits among 56 neighbouring ones. The buffer that they are read from needs a spare word at its end.
struct BitField {
  uint32_t offset = 0;
  Word mask = 0;

  Word in(const Word* words) const {
    Word bits;
    std::memcpy(&bits, reinterpret_cast<const char*>(words) + (offset / 8), sizeof bits);
    return (bits >> (offset % 8)) & mask;
  }
};

/// A point that says where a field lies, as an index of an array around it or as part of a set's element.
struct Term {
  uint32_t point = 0;
  /// The bits by which the field moves when the point's index grows by one.
  uint32_t stride = 0;
  /// An odd number that tells what part the point plays.
  uint64_t role = 0;

  bool operator==(const Term&) const = default;
};

struct Segment {
  enum class Kind : uint8_t {
    Plain,    // holds no point
    Pointer,  // a scalar that may be a point
    Members,  // some bits of a set
    Gate,     // says whether the next segments are in use
    Tag,      // likewise, for the payload of one member of an enum
    Slot,     // likewise, for a slot of a multiset or a sorted list
  };

  BitField field;
  /// Two segments have the same salt only if a permutation can move one onto the other.
  uint64_t salt = 0;
  /// Its entries in Layout::terms. The first is repeated in `owner`, whose point is `no_point` if there are none.
  Range terms;
  Term owner;
  /// For a pointer, its first entry in Layout::targets. For a set, its first in Layout::members. For a gate, the first
  /// segment that the gate does not cover.
  uint32_t table = 0;
  /// For a pointer, how many values it has. For a set, the rank of the field's first bit. A gate is open when its field
  /// is greater than this, and a tag when it equals this.
  uint32_t threshold = 0;
  Kind kind = Kind::Plain;

  bool is_gate() const { return kind == Kind::Gate || kind == Kind::Tag || kind == Kind::Slot; }
  bool is_open(Word bits) const { return kind == Kind::Tag ? bits == threshold : bits > threshold; }
  bool is_single_value() const { return kind == Kind::Plain || kind == Kind::Pointer; }
};

/// One value of a set's element type.
struct Member {
  uint64_t salt = 0;
  Range terms;
  /// The element type, where the rank of a permuted member does not follow from the strides of its terms.
  const Type* irregular = nullptr;
};

struct Part {
  const Type* type = nullptr;
  uint64_t offset = 0;
};

/// A multiset or a sorted list.
struct SortedPart {
  const Type* type = nullptr;
  uint64_t offset = 0;
  /// Its bits belong to something else unless these pass. Their offsets count from the start of the state.
  std::vector<ir::TagTest> only_if;
};

struct Layout {
  Layout(Group permutations, std::span<const Part> parts, uint64_t bits);

  /// Both buffers are a word longer than `words`.
  void permute(const Word* from, const Permutation& permutation, Word* to) const;
  /// Restores the order of multisets after a permutation. Their occupied slots must come first.
  void sort_multisets(Word* state) const;

  Group group;
  size_t words;
  /// Most segments lie behind no gate and have at most one term. They are in the first two lists, which are faster.
  std::vector<Segment> plains;
  std::vector<Segment> pointers;
  std::vector<Segment> others;
  std::vector<Term> terms;
  std::vector<uint32_t> targets;
  std::vector<Member> members;
  /// A multiset comes before any that contains it.
  std::vector<SortedPart> multisets;
  /// A mask of the bits that no permutation changes.
  std::vector<Word> fixed;
  /// Whether some slot or member has a structure that the list of its points and their roles does not describe.
  bool has_nesting = false;
  /// Whether a permutation moves bits within a payload, which it must then do only for one member of the enum.
  bool has_moving_payloads = false;
};

}  // namespace vervet::symmetry
