// Matches JSON against values that have members of `opaque` types, and binds the ids that are new. This is unification
// (Robinson, 1965), with backtracking where a set or the keys of an object leave the pairing open.
#pragma once

#include <boost/json/value.hpp>

#include "testing/id_table.hpp"

namespace vervet::testing::process {

struct Comparison {
  const Value* expected = nullptr;
  const boost::json::value* actual = nullptr;
  /// What `expected` was at the start, if that is known. An array that ids index may leave out the entries that are
  /// still like that, and may have such entries under any other key.
  const Value* start = nullptr;
};

bool has_ids(const Value& value);
/// A string, or a whole number.
std::optional<Value> id_in(const boost::json::value& json);
/// Whether the comparisons can all hold. Only then are their ids bound in the table.
bool match_and_bind(std::vector<Comparison> comparisons, IdTable& ids);

}  // namespace vervet::testing::process
