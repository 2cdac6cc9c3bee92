// A slow, obvious interpreter of the IR, on unpacked values. Generated code is tested against it.
#pragma once

#include <map>

#include "ir/model.hpp"

namespace vervet::test_support {

/// Scalars are numbers, an optional is a list of one or no items, and the rest are lists: a set in value order.
struct Datum {
  int64_t number = 0;
  std::vector<Datum> items;

  bool operator==(const Datum&) const = default;
};
using Variables = std::map<const ir::Variable*, Datum>;

struct ModelError {};
struct Discarded {};

/// In value order.
std::vector<Datum> all_values(const ir::Type& type);
Datum datum_of(const ir::Type& type, const Value& value);

/// These throw ModelError and Discarded. The variables include the parameters.
Datum evaluate(const ir::Node& node, Variables& variables);
Datum run_body(const ir::Function& function, Variables& variables);

}  // namespace vervet::test_support
