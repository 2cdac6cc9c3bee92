// From JSON back to the model's values.
#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <unordered_map>

#include "system/concrete_values.hpp"
#include "system/system.hpp"

namespace vervet::testing::process {

/// Deeper than any type of a model, and shallow enough for the stack.
inline constexpr size_t deepest_json = 256;

std::vector<std::string> variable_names(const System& system);

/// Some languages write 5 as 5.0.
std::optional<int64_t> whole_number(const boost::json::value& value);
/// Whether `json` is a way to write the value. Sets and the keys of objects may come in any order.
bool matches(const Value& value, const boost::json::value& json);
/// `json` as a model would write it, going by `like` for what JSON does not tell apart.
std::string to_string_like(const boost::json::value& json, const Value& like);

/// Finds arguments by their JSON.
class ArgumentIndex {
 public:
  /// Without `concrete`, a symmetric value is its index.
  explicit ArgumentIndex(const ConcreteValues* concrete) : concrete_(concrete) {}

  std::optional<uint32_t> find(const Parameter& parameter, const boost::json::value& json);
  /// For when the concrete values have changed.
  void clear() { indices_.clear(); }

 private:
  Value value_at(const Parameter& parameter, uint32_t rank) const;

  const ConcreteValues* concrete_;
  std::map<const Parameter*, std::unordered_multimap<size_t, uint32_t>> indices_;
};

}  // namespace vervet::testing::process
