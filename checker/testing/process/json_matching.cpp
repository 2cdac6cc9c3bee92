#include "testing/process/json_matching.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/json/serialize.hpp>

#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;
using Kind = Value::Kind;

/// Equal for all ways to write one value, so it ignores order.
size_t hash_of(const json::value& value) {
  size_t hash = 0;
  if (const auto number = whole_number(value)) {
    boost::hash_combine(hash, *number);
  } else if (value.is_string()) {
    hash = std::hash<std::string_view>()(value.get_string());
  } else if (value.is_bool()) {
    hash = value.get_bool() ? 1 : 2;
  } else if (value.is_array()) {
    for (const json::value& item : value.get_array()) hash += hash_of(item);
  } else if (value.is_object()) {
    for (const auto& [key, item] : value.get_object()) hash += (std::hash<std::string_view>()(key) | 1) * hash_of(item);
  }
  boost::hash_combine(hash, value.is_structured());
  return hash;
}

bool matches_in_any_order(const Value& set, const json::array& items) {
  std::unordered_multimap<size_t, const json::value*> unmatched;
  for (const json::value& item : items) unmatched.emplace(hash_of(item), &item);
  return std::ranges::all_of(set.items, [&](const Value& member) {
    const auto [begin, end] = unmatched.equal_range(hash_of(to_json(member)));
    const auto found = std::find_if(begin, end, [&](const auto& entry) { return matches(member, *entry.second); });
    if (found == end) return false;
    unmatched.erase(found);
    return true;
  });
}

}  // namespace

std::vector<std::string> variable_names(const System& system) {
  return *system.show_state(std::vector<Word>(system.signature().words()).data()).keys;
}

std::optional<int64_t> whole_number(const json::value& value) {
  if (value.is_int64()) return value.get_int64();
  if (!value.is_double() || !(std::abs(value.get_double()) <= 0x1p53)) return std::nullopt;
  const auto whole = static_cast<int64_t>(value.get_double());
  return static_cast<double>(whole) == value.get_double() ? std::optional(whole) : std::nullopt;
}

bool matches(const Value& value, const json::value& json) {
  switch (value.kind) {
    case Kind::None: return json.is_null();
    case Kind::Bool: return json.is_bool() && json.get_bool() == (value.number != 0);
    case Kind::Integer:
      return value.is_saturated ? whole_number(json) >= value.number : whole_number(json) == value.number;
    case Kind::Symmetric: return whole_number(json) == value.number;
    case Kind::Name:
    case Kind::Text: return json.is_string() && json.get_string() == value.text;
    case Kind::List:
    case Kind::Array:
    case Kind::Set:
    case Kind::Variant:
    case Kind::Record: break;
  }
  if (value.keys != nullptr) {
    const json::object* fields = json.if_object();
    return fields != nullptr && fields->size() == value.items.size() &&
           std::ranges::equal(*value.keys, value.items, [&](const std::string& key, const Value& item) {
             const json::value* field = fields->if_contains(key);
             return field != nullptr && matches(item, *field);
           });
  }
  const json::array* items = json.if_array();
  if (items == nullptr || items->size() != value.items.size()) return false;
  return std::ranges::equal(value.items, *items, matches) ||
         (value.kind == Kind::Set && matches_in_any_order(value, *items));
}

std::string to_string_like(const json::value& json, const Value& like) {
  const Value unknown;
  std::vector<std::string> parts;
  if (json.is_array()) {
    for (const json::value& item : json.get_array()) {
      parts.push_back(to_string_like(
          item, like.items.empty() ? unknown : like.items[std::min(parts.size(), like.items.size() - 1)]));
    }
    return like.kind == Kind::Set ? "{" + join(parts) + "}" : "[" + join(parts) + "]";
  }
  if (json.is_object()) {
    const json::object& object = json.get_object();
    const bool is_enum = like.kind == Kind::Variant || like.kind == Kind::Name;
    if (is_enum && object.size() == 1 && object.begin()->value().is_object()) {
      const std::vector<std::string> no_keys;
      const Value other{.kind = Kind::Record, .text = object.begin()->key(), .keys = &no_keys};
      const bool is_same_member = like.kind == Kind::Variant && like.items[0].text == other.text;
      return to_string_like(object.begin()->value(), is_same_member ? like.items[0] : other);
    }
    for (const auto& [key, item] : object) {
      const Value* field = &unknown;
      for (size_t i = 0; like.keys != nullptr && i < like.items.size(); ++i) {
        if ((*like.keys)[i] == key) field = &like.items[i];
      }
      parts.push_back(std::string(key) + ": " + to_string_like(item, *field));
    }
    if (like.keys == nullptr || like.kind == Kind::Variant) return "{" + join(parts) + "}";
    return like.kind == Kind::Record ? like.text + "(" + join(parts) + ")" : "[" + join(parts) + "]";
  }
  if (json.is_null()) return "none";
  if (!json.is_string()) return serialize(json);
  const std::string text(json.get_string());
  // A string with brackets must not look like the member that was expected.
  const bool is_member = like.kind == Kind::Name || (like.kind == Kind::Variant && text.find('(') == std::string::npos);
  return is_member && !text.empty() ? text : to_string(Value::string(text));
}

std::optional<uint32_t> ArgumentIndex::find(const Parameter& parameter, const json::value& json) {
  // A range of numbers may be far too long to index.
  if (const auto number = whole_number(json); number && parameter.size > 0) {
    const Value last = parameter.value(parameter.size - 1);
    const uint64_t from_end = static_cast<uint64_t>(last.number) - static_cast<uint64_t>(*number);
    if (last.kind == Kind::Integer) {
      const auto rank = static_cast<uint32_t>(parameter.size - 1 - from_end);
      if (from_end < parameter.size && matches(parameter.value(rank), json)) return rank;
      return std::nullopt;
    }
  }
  auto& index = indices_[&parameter];
  for (auto rank = static_cast<uint32_t>(index.size()); rank < parameter.size; ++rank)
    index.emplace(hash_of(to_json(value_at(parameter, rank))), rank);
  for (auto [entry, end] = index.equal_range(hash_of(json)); entry != end; ++entry) {
    if (matches(value_at(parameter, entry->second), json)) return entry->second;
  }
  return std::nullopt;
}

Value ArgumentIndex::value_at(const Parameter& parameter, uint32_t rank) const {
  Value value = parameter.value(rank);
  if (concrete_ != nullptr) concrete_->rewrite(value);
  return value;
}

}  // namespace vervet::testing::process
