// A packed value as flat tables of the bit fields that a permutation moves or changes, so that neither permutation a
// state nor describing its points has to walk a type.
#pragma once

#include <cstring>
#include <map>

#include "reduction/symmetry/group.hpp"

namespace vervet::symmetry {

/// Folds a full product, so that every bit of the result depends on every bit of `value`.
inline uint64_t scramble(uint64_t value) {
  __extension__ using Wide = unsigned __int128;
  const Wide product = static_cast<Wide>(value) * ((value ^ 0xE7037ED1A0B428DB) | 1);
  return static_cast<uint64_t>(product >> 64) ^ static_cast<uint64_t>(product);
}

/// Some of 56 bits in a row. What they are read from must go on for a word past its end.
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
    Slot,     // likewise, for a slot of a multiset
  };

  BitField field;
  /// Tells it from every segment that no permutation moves it onto.
  uint64_t salt = 0;
  /// Of Layout::terms. The first is repeated in `owner`, which is no_point if there is none.
  Range terms;
  Term owner;
  /// Of a pointer: where its values start in Layout::targets. Of a set: where its bits do in Layout::members.
  /// Of a gate: the first segment past it.
  uint32_t table = 0;
  /// A gate is open when its field is greater. Of a set: the rank of the field's first bit. Of a pointer: its values.
  uint32_t threshold = 0;
  Kind kind = Kind::Plain;

  bool is_gate() const { return kind == Kind::Gate || kind == Kind::Slot; }
  bool is_single_value() const { return kind == Kind::Plain || kind == Kind::Pointer; }
};

/// One value of a set's element type.
struct Member {
  uint64_t salt = 0;
  Range terms;
  /// Its type, if its rank does not follow from the strides of its terms.
  const Type* irregular = nullptr;
};

struct Part {
  const Type* type = nullptr;
  uint64_t offset = 0;
};

struct Layout {
  Layout(Group permutations, std::span<const Part> parts, uint64_t bits);

  /// Both buffers are a word longer than `words`.
  void permute(const Word* from, const Permutation& permutation, Word* to) const;
  /// After a permutation, which leaves the slots that are in use first.
  void sort_multisets(Word* state) const;

  Group group;
  size_t words;
  /// Those that lie behind no gate and have one term at most, which most do.
  std::vector<Segment> plains;
  std::vector<Segment> pointers;
  std::vector<Segment> others;
  std::vector<Term> terms;
  std::vector<uint32_t> targets;
  std::vector<Member> members;
  /// Inner ones first.
  std::vector<Part> multisets;
  /// The bits that stay as they are.
  std::vector<Word> fixed;
  /// Whether some slot or member is more than the list of its points and their roles.
  bool has_nesting = false;
};

}  // namespace vervet::symmetry
