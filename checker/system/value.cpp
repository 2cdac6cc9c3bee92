#include "system/value.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <iterator>
#include <sstream>

#include "support/text.hpp"
#include "system/collection_change.hpp"

namespace vervet {
namespace {

using Kind = Value::Kind;

std::string index_name(const Value& array, size_t index) {
  if (array.keys != nullptr) {
    const bool is_text = array.symmetric_type != nullptr && array.symmetric_type->generator &&
                         array.symmetric_type->generator->kind != ValueGenerator::Kind::Number;
    return is_text ? to_string(Value::string((*array.keys)[index])) : (*array.keys)[index];
  }
  if (array.text == "bool") return index == 0 ? "false" : "true";
  if (array.symmetric_type != nullptr) return member_of(*array.symmetric_type, static_cast<int64_t>(index));
  return std::to_string(array.number + static_cast<int64_t>(index));
}

std::string items_of(const Value& value) {
  std::string text;
  for (size_t i = 0; i < value.items.size(); ++i) {
    if (i > 0) text += ", ";
    if (value.keys != nullptr) text += index_name(value, i) + ": ";
    text += to_string(value.items[i]);
  }
  return text;
}

/// A short row of numbers, such as a display, reads best whole.
bool is_short_row(const Value& value) {
  constexpr size_t short_row = 4;
  return value.kind == Kind::Array && value.keys == nullptr && value.symmetric_type == nullptr &&
         !value.items.empty() && value.items.size() <= short_row && value.items[0].kind == Kind::Integer;
}

/// The elements that a set, a bag or a queue loses, and then those that it gains.
std::vector<std::string> losses_and_gains(const std::string& path, const Value& before, const Value& after) {
  std::vector<std::string> changes;
  const CollectionChange change = change_between(before, after);
  changes.reserve(change.lost.size() + change.gained.size());
  for (const Value* item : change.lost) changes.push_back(fmt::format("{} loses {}", path, to_string(*item)));
  for (const Value* item : change.gained) changes.push_back(fmt::format("{} gains {}", path, to_string(*item)));
  return changes;
}

/// A collection that is declared to hold messages is shown by what it loses and gains, unless those are many. Other
/// sets and lists are shown whole while they are short.
std::vector<std::string> describe_change(const std::string& path, const Value& before, const Value& after) {
  constexpr size_t short_text = 60;
  constexpr size_t few_changes = 6;
  const std::string whole = fmt::format("{} = {}", path, to_string(after));
  const bool is_collection = before.kind == after.kind && (after.kind == Kind::Set || after.kind == Kind::List);
  if (!is_collection || (after.text.empty() && whole.size() <= short_text)) return {whole};
  std::vector<std::string> changes = losses_and_gains(path, before, after);
  const bool is_clearer = (!after.text.empty() && changes.size() <= few_changes) || join(changes).size() < whole.size();
  return is_clearer && !changes.empty() ? changes : std::vector{whole};
}

void add_changes(const std::string& path, const Value& before, const Value& after, std::vector<std::string>& changes) {
  if (before == after) return;
  const bool has_parts = after.kind == Kind::Record || (after.kind == Kind::Array && !is_short_row(after));
  if (!has_parts || before.kind != after.kind || before.items.size() != after.items.size()) {
    std::ranges::move(describe_change(path, before, after), std::back_inserter(changes));
    return;
  }
  for (size_t i = 0; i < after.items.size(); ++i) {
    if (before.items[i] == after.items[i]) continue;
    const std::string part = after.kind == Kind::Array ? fmt::format("{}[{}]", path, index_name(after, i))
                                                       : path + (path.empty() ? "" : ".") + (*after.keys)[i];
    add_changes(part, before.items[i], after.items[i], changes);
  }
}

}  // namespace

std::string member_of(const SymmetricType& symmetric_type, int64_t index) {
  return fmt::format("{}#{}", symmetric_type.name, index);
}

std::string to_string(const Value& value) {
  switch (value.kind) {
    case Kind::None: return value.text.empty() ? "none" : value.text;
    case Kind::Bool: return value.number != 0 ? "true" : "false";
    case Kind::Integer: return std::to_string(value.number) + (value.is_saturated ? "+" : "");
    case Kind::Name: return value.text;
    case Kind::Text: return printable((std::ostringstream() << std::quoted(value.text)).str());
    case Kind::Symmetric: return member_of(*value.symmetric_type, value.number);
    case Kind::List:
    case Kind::Array: return fmt::format("[{}]", items_of(value));
    case Kind::Variant: return to_string(value.items[0]);
    case Kind::Set: return fmt::format("{{{}}}", items_of(value));
    case Kind::Record: return fmt::format("{}({})", value.text, items_of(value));
  }
  return {};
}

std::vector<std::string> list_fields(const Value& record) {
  std::vector<std::string> fields;
  fields.reserve(record.items.size());
  for (size_t i = 0; i < record.items.size(); ++i) {
    fields.push_back(fmt::format("{} = {}", (*record.keys)[i], to_string(record.items[i])));
  }
  return fields;
}

std::vector<std::string> list_changes(const Value& before, const Value& after) {
  std::vector<std::string> changes;
  add_changes("", before, after, changes);
  return changes;
}

}  // namespace vervet
