// The unpacked values that the interpreter works on.
#pragma once

#include <vector>

#include "ir/type.hpp"

namespace vervet::test_support {

/// Scalars are numbers, an optional is a list of one or no items, and the rest are lists: a set in value order.
struct Datum {
  int64_t number = 0;
  std::vector<Datum> items;

  bool operator==(const Datum&) const = default;
};

using Data = std::vector<Datum>;

struct ModelError {};

/// Throws ModelError if the condition is false.
void require(bool condition);
Datum datum_of(const ir::Type& type, const Value& value);
/// In value order.
Data all_values(const ir::Type& type);
bool has(const Data& items, const Datum& item);
/// What is left of `items` once one copy is taken away for each of `others`.
Data without(Data items, const Data& others);
/// The value of this type that has these parts. It is an error if they do not fit.
Datum collection(const ir::Type& type, Data items);
Datum convert(const ir::Type& from, const Datum& value, const ir::Type& to);
/// Writes a value over zeros, by the rules at the top of ir/type.hpp.
void pack(const ir::Type& type, const Datum& value, Word* words, uint64_t offset);

}  // namespace vervet::test_support
