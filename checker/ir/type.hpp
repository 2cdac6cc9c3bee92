// Types, and how their values are packed. Each value has exactly one packed form, so values are equal when
// their bits are, and all-zero bits are a type's first value.
//
//   scalar     the distance from its lowest value (an `int`: itself)
//   optional   of a bounded scalar: 0, or 1 + that distance; of anything else: a presence bit, then the value
//   record     its fields in order;  array: its elements in order;  list: the length, then the elements
//   variant    the number of the member, then its fields, in bits that all members share
//   set        a bit for each value of the element type, by rank
//   set[N], bag[N] and channel[N] are lists. The first two keep their elements in value order
//   multiset   its slots in order, each a presence bit and an element
//
// A value's rank is its position in value order: earlier fields and elements weigh more, `none` comes
// first, shorter lists come before longer ones, and a set ranks as the number that its bits spell.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "ir/interval.hpp"
#include "support/bits.hpp"
#include "system/value.hpp"

namespace vervet::ir {

struct ValueOrder;

/// What a list stands for. A set and a bag are *sorted*: only the operations of sets change them, never Push or Remove.
enum class ListKind : uint8_t { Plain, Channel, Set, Bag };

struct Type {
  enum class Kind : uint8_t {
    Bool,
    Integer,
    Enum,
    Symmetric,
    Union,  // the values of each of its parts, enums and symmetric types, in turn
    Optional,
    Record,
    Variant,  // an enum with payloads; each part is the record of one member's fields
    Array,
    List,
    Set,
    Multiset,
    Nothing,  // what `none`, `[]` and `{}` hold
  };

  Kind kind = Kind::Nothing;
  std::string name;
  /// The values of a scalar.
  Interval values{0, 0};
  /// The names of an enum's members, a union's values, or a record's fields.
  std::vector<std::string> names;
  /// A record's fields, or the members of a union or variant, and the bit or the rank at which each starts.
  std::vector<const Type*> parts;
  std::vector<uint64_t> offsets;
  /// In the record of a variant's member, that member's name, as the one key of its JSON object.
  std::vector<std::string> member_key;
  const Type* index = nullptr;
  const Type* element = nullptr;
  /// The length of an array, or the capacity of a list or multiset.
  uint64_t length = 0;
  ListKind list_kind = ListKind::Plain;
  /// The order of a sorted list's elements.
  std::shared_ptr<const ValueOrder> order;
  SymmetricType symmetric_type;

  uint64_t bits = 0;
  /// How many values there are, or UINT64_MAX where they are too many.
  uint64_t count = 0;
  unsigned depth = 0;
  /// Whether its values mention, or are indexed by, a symmetric type.
  bool has_symmetry = false;
  bool has_multiset = false;
  /// Whether it is an integer that counts time. Its highest value stands for all the later ones too.
  bool is_clock = false;
  /// What the model's language calls the empty value of an optional, where that is not `none`.
  std::string_view absence;

  bool is(Kind other) const { return kind == other; }
  bool is_scalar() const;
  bool is_channel() const { return list_kind == ListKind::Channel; }
  bool is_bag() const { return list_kind == ListKind::Bag; }
  bool is_sorted() const { return list_kind == ListKind::Set || is_bag(); }
  /// Whether it is a set of either form, or a bag.
  bool is_unordered() const { return is(Kind::Set) || is_sorted(); }
  bool has_members() const { return is(Kind::Enum) || is(Kind::Variant); }
  bool is_unbounded() const { return is(Kind::Integer) && values == Interval{}; }
  /// Whether this is an optional that needs no presence bit.
  bool is_dense_optional() const { return is(Kind::Optional) && element->is_scalar() && element->bits < 64; }
  /// Whether a value's packed form is its rank.
  bool packs_as_rank() const { return is_scalar() || is_dense_optional() || is(Kind::Set); }
  /// What is subtracted from a scalar to pack it.
  int64_t bias() const { return is_scalar() && !is_unbounded() ? values.low : 0; }
  /// Where the first element starts, and how far apart the elements lie.
  uint64_t header_bits() const {
    if (is(Kind::Variant)) return bits_for(parts.size() - 1);
    return is(Kind::List) ? bits_for(length) : is(Kind::Array) ? 0 : 1;
  }
  uint64_t stride() const { return element->bits + (is(Kind::Multiset) ? 1 : 0); }
  /// The most elements that a collection can hold.
  uint64_t most_elements() const { return is(Kind::Set) ? bits : length; }
  /// The type inside, if this is an optional.
  const Type* required() const { return is(Kind::Optional) ? element->required() : this; }
};

/// The word with which a model declares such a list.
std::string_view to_string(ListKind kind);
/// The type as a model would write it.
std::string to_string(const Type& type);

/// Owns types. Those built from the same parts are one object, unless they are nominal.
class Types {
 public:
  Types();

  /// For a language in which every stored scalar is an optional. The word must outlive the types.
  void call_absence(std::string_view word) { absence_ = word; }

  /// Uses the types of another model from now on, so that a value of one can stand in the other. `adopt` is for before
  /// any type is made, and `share` takes only those that this lacks.
  void adopt(const Types& other);
  void share(const Types& other);

  const Type* boolean() const { return boolean_; }
  const Type* nothing() const { return nothing_; }
  const Type* integer() { return range({}); }
  const Type* range(Interval values);
  const Type* optional(const Type* element) { return compound(Type::Kind::Optional, element); }
  const Type* array(const Type* index, const Type* element);
  const Type* list(uint64_t capacity, const Type* element, ListKind kind = ListKind::Plain) {
    return compound(Type::Kind::List, element, capacity, nullptr, kind);
  }
  const Type* set(const Type* element) { return compound(Type::Kind::Set, element); }
  const Type* multiset(uint64_t size, const Type* element) { return compound(Type::Kind::Multiset, element, size); }

  const Type* new_enum(std::string name, std::vector<std::string> members);
  /// Each payload comes from `new_payload`.
  const Type* new_variant(std::string name, std::vector<const Type*> payloads);
  const Type* new_payload(std::string member, std::vector<std::string> names, std::vector<const Type*> fields);
  const Type* new_clock(int64_t highest) {
    return add({.kind = Type::Kind::Integer, .name = "clock", .values = {0, highest}, .is_clock = true});
  }
  const Type* new_symmetric(SymmetricType symmetric_type);
  const Type* new_union(std::string name, std::vector<const Type*> members);
  const Type* new_record(std::string name, std::vector<std::string> names, std::vector<const Type*> fields);

  /// The least type that holds every value of both, if there is one.
  const Type* join(const Type* a, const Type* b);

 private:
  const Type* compound(Type::Kind kind, const Type* element, uint64_t length = 0, const Type* index = nullptr,
                       ListKind list_kind = ListKind::Plain);
  const Type* join_unordered(const Type& a, const Type& b, const Type* element);
  const Type* add(Type type);

  std::deque<Type> all_;
  std::map<Interval, const Type*> ranges_;
  std::map<std::tuple<Type::Kind, const Type*, uint64_t, const Type*, ListKind>, const Type*> compounds_;
  std::string_view absence_;
  const Type* boolean_;
  const Type* nothing_;
};

/// Whether some value of `from` could be converted to `to`.
bool convertible(const Type& from, const Type& to);
/// The position of `member` among the parts of a union.
std::optional<size_t> member_index(const Type& union_type, const Type* member);

}  // namespace vervet::ir
