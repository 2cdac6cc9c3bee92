#include "testing/process/saved_values.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "testing/process/json_matching.hpp"

namespace vervet::testing::process {

namespace json = boost::json;

namespace {

/// Adds where each member of an enum stands in a value, and says whether any of that is new.
bool add_members(const Value& value, const std::string& path, std::set<std::string>& seen) {
  const bool is_member = value.kind == Value::Kind::Name || value.kind == Value::Kind::Variant;
  const std::string here = path + (value.kind == Value::Kind::Variant ? value.items[0].text : value.text) + '/';
  bool is_new = is_member && seen.insert(here).second;
  for (size_t i = 0; i < value.items.size(); ++i)
    is_new |= add_members(value.items[i], value.kind == Value::Kind::Record ? here + std::to_string(i) : here, seen);
  return is_new;
}

/// No one value has the parts of all members of an enum, so this gives the greatest value with each.
std::vector<Value> shapes_of(const Parameter& parameter) {
  constexpr uint32_t most_examined = 1 << 16;
  const uint32_t stride = (parameter.size / most_examined) + 1;
  std::vector<Value> shapes;
  std::set<std::string> seen;
  for (uint32_t from_end = 0; from_end < parameter.size && (shapes.empty() || !seen.empty()); from_end += stride) {
    Value value = parameter.value(parameter.size - 1 - from_end);
    if (add_members(value, "", seen) || shapes.empty()) shapes.push_back(std::move(value));
  }
  return shapes;
}

}  // namespace

void SavedValues::gather(const Parameter& parameter, const json::value& json) {
  if (!shapes_.contains(&parameter)) shapes_[&parameter] = shapes_of(parameter);
  for (const Value& shape : shapes_[&parameter]) gather(shape, json);
}

void SavedValues::gather(const Value& shape, const json::value& json) {
  const bool is_generated = shape.symmetric_type != nullptr && shape.symmetric_type->generator;
  if (is_generated && shape.kind == Value::Kind::Symmetric) return add(*shape.symmetric_type, json);
  if (shape.items.empty()) return;
  if (shape.kind == Value::Kind::Variant && !(json.is_object() && json.get_object().contains(shape.items[0].text)))
    return;
  if (json.is_array()) {
    are_indices |= is_generated;
    for (const json::value& item : json.get_array()) gather(shape.items.back(), item);
  } else if (json.is_object()) {
    for (const auto& [key, item] : json.get_object()) {
      int64_t number = 0;
      if (is_generated && shape.symmetric_type->generator->kind != ValueGenerator::Kind::Number) {
        add(*shape.symmetric_type, json::value(key));
      } else if (is_generated && std::from_chars(key.begin(), key.end(), number).ec == std::errc()) {
        add(*shape.symmetric_type, number);
      }
      size_t part = 0;
      while (shape.keys != nullptr && part + 1 < shape.items.size() && (*shape.keys)[part] != key) ++part;
      gather(shape.items[part], item);
    }
  }
}

void SavedValues::add(const SymmetricType& symmetric_type, const json::value& json) {
  if (json.is_null()) return;
  const ValueGenerator& generator = *symmetric_type.generator;
  const std::optional<int64_t> number = whole_number(json);
  const bool fits = generator.kind == ValueGenerator::Kind::Number
                        ? number && *number >= generator.low && *number <= generator.high
                        : json.is_string();
  are_indices |= !fits;
  if (fits) add_once(symmetric_type, number ? Value::integer(*number) : Value::string(std::string(json.get_string())));
}

void SavedValues::put_into(ConcreteValues& concrete) {
  for (auto& [symmetric_type, values] : values_) {
    for (const Value& value : concrete.of(*symmetric_type)) add_once(*symmetric_type, value);
    concrete.replace(*symmetric_type, values);
  }
}

void SavedValues::add_once(const SymmetricType& symmetric_type, Value value) {
  std::vector<Value>& values = values_[&symmetric_type];
  if (values.size() < symmetric_type.size && std::ranges::count(values, value) == 0) values.push_back(std::move(value));
}

}  // namespace vervet::testing::process
