#include "adapter/named_values.hpp"

#include <algorithm>
#include <charconv>

#include "adapter/matching.hpp"

namespace vervet::adapter {

namespace json = boost::json;

void NamedValues::gather(const Value& shape, const json::value& json) {
  const bool is_drawn = shape.family != nullptr && shape.family->appearance;
  if (is_drawn && shape.kind == Value::Kind::Symmetric) return add(*shape.family, json);
  if (shape.items.empty()) return;
  if (json.is_array()) {
    are_indices |= is_drawn;
    for (const json::value& item : json.get_array()) gather(shape.items.back(), item);
  } else if (json.is_object()) {
    for (const auto& [key, item] : json.get_object()) {
      int64_t number = 0;
      if (is_drawn && shape.family->appearance->kind != Appearance::Kind::Number) {
        add(*shape.family, json::value(key));
      } else if (is_drawn && std::from_chars(key.begin(), key.end(), number).ec == std::errc()) {
        add(*shape.family, number);
      }
      size_t part = 0;
      while (shape.keys != nullptr && part + 1 < shape.items.size() && (*shape.keys)[part] != key) ++part;
      gather(shape.items[part], item);
    }
  }
}

void NamedValues::add(const Family& family, const json::value& json) {
  if (json.is_null()) return;
  const Appearance& look = *family.appearance;
  const std::optional<int64_t> number = whole_number(json);
  const bool fits =
      look.kind == Appearance::Kind::Number ? number && *number >= look.low && *number <= look.high : json.is_string();
  are_indices |= !fits;
  if (fits) add_once(family, number ? Value::integer(*number) : Value::string(std::string(json.get_string())));
}

void NamedValues::put_into(DrawnValues& drawn) {
  for (auto& [family, values] : values_) {
    for (const Value& value : drawn.of(*family)) add_once(*family, value);
    drawn.replace(*family, values);
  }
}

void NamedValues::add_once(const Family& family, Value value) {
  std::vector<Value>& values = values_[&family];
  if (values.size() < family.size && std::ranges::count(values, value) == 0) values.push_back(std::move(value));
}

}  // namespace vervet::adapter
