// The values that a saved trace has for each `as` type, in the order in which they first appear.
#pragma once

#include <boost/json/value.hpp>
#include <map>

#include "system/concrete_values.hpp"
#include "system/signature.hpp"

namespace vervet::testing::process {

class SavedValues {
 public:
  /// `shape` is the greatest value of the type, in which every part is present.
  void gather(const Value& shape, const boost::json::value& json);
  void gather(const Parameter& parameter, const boost::json::value& json);
  void add(const SymmetricType& symmetric_type, const boost::json::value& json);
  /// Members that the trace does not name keep random values.
  void put_into(ConcreteValues& concrete);

  /// Whether they are indices after all, as in a trace of `check`.
  bool are_indices = false;

 private:
  void add_once(const SymmetricType& symmetric_type, Value value);

  std::map<const SymmetricType*, std::vector<Value>> values_;
  std::map<const Parameter*, std::vector<Value>> shapes_;
};

}  // namespace vervet::testing::process
