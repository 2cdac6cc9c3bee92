#include "testing/process/saved_values.hpp"

#include <algorithm>
#include <charconv>

#include "testing/process/json_matching.hpp"

namespace vervet::testing::process {

namespace json = boost::json;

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
