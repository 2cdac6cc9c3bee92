#include "testing/conformance/log_ids.hpp"

#include <algorithm>
#include <utility>

#include "testing/process/json_matching.hpp"

namespace vervet::testing {
namespace {

bool is_id_type(const ir::Type& type) {
  return type.is(ir::Type::Kind::Symmetric) && (type.symmetric_type.is_opaque || type.symmetric_type.generator);
}

void add_id_types(const ir::Type* type, std::vector<const ir::Type*>& found) {
  if (type == nullptr || !type->has_symmetry) return;
  if (is_id_type(*type) && std::ranges::count(found, type) == 0) found.push_back(type);
  for (const ir::Type* part : type->parts) add_id_types(part, found);
  add_id_types(type->index, found);
  add_id_types(type->element, found);
}

}  // namespace

std::vector<const ir::Type*> id_types(const ir::Model& model) {
  std::vector<const ir::Type*> found;
  for (const ir::Variable& variable : model.variables) add_id_types(variable.type, found);
  for (const ir::Function& function : model.functions) add_id_types(function.result, found);
  return found;
}

bool is_unused(const Value& state, const Value* start, const SymmetricType& symmetric_type, int64_t member) {
  const bool is_of_the_type = state.symmetric_type == &symmetric_type;
  if (state.kind == Value::Kind::Symmetric) return !is_of_the_type || state.number != member;
  const bool has_fixed_parts = state.kind == Value::Kind::Array || state.kind == Value::Kind::Record;
  if (!has_fixed_parts || (start != nullptr && start->items.size() != state.items.size())) start = nullptr;
  const auto own = static_cast<size_t>(member);
  if (is_of_the_type && (start == nullptr || state.items[own] != start->items[own])) return false;
  for (size_t i = 0; i < state.items.size(); ++i) {
    if (!is_unused(state.items[i], start != nullptr ? &start->items[i] : nullptr, symmetric_type, member)) return false;
  }
  return true;
}

uint32_t LogIds::member_for(const SymmetricType& symmetric_type, std::string_view text, uint64_t line,
                            const IsUnused& is_free) {
  std::vector<Id>& ids = ids_[&symmetric_type];
  auto member = static_cast<uint32_t>(std::ranges::find(ids, text, &Id::text) - ids.begin());
  if (member == symmetric_type.size) {
    for (member = 0; member < ids.size() && (ids[member].last_line == line || !is_free(symmetric_type, member));)
      ++member;
    if (member == ids.size()) throw TooManyIds(symmetric_type);
  }
  if (member == ids.size()) ids.emplace_back();
  ids[member].text = text;
  ids[member].last_line = line;
  return member;
}

void LogIds::translate(boost::json::value& json, const ir::Type& type, uint64_t line, const IsUnused& is_free) {
  using Kind = ir::Type::Kind;
  if (!type.has_symmetry || json.is_null()) return;
  if (type.is(Kind::Optional)) return translate(json, *type.element, line, is_free);
  if (is_id_type(type)) {
    if (json.is_string()) {
      json = member_for(type.symmetric_type, json.get_string(), line, is_free) + int64_t{0};
    } else if (json.is_uint64()) {
      json = member_for(type.symmetric_type, std::to_string(json.get_uint64()), line, is_free) + int64_t{0};
    } else if (const std::optional<int64_t> number = process::whole_number(json)) {
      json = member_for(type.symmetric_type, std::to_string(*number), line, is_free) + int64_t{0};
    }
  } else if (type.is(Kind::Array) && is_id_type(*type.index)) {
    translate_array(json, type, line, is_free);
  } else if (json.is_array() && type.element != nullptr) {
    for (boost::json::value& item : json.get_array()) translate(item, *type.element, line, is_free);
  } else if (json.is_object()) {
    for (auto& entry : json.get_object()) {
      if (type.is(Kind::Array)) translate(entry.value(), *type.element, line, is_free);
      for (size_t i = 0; i < type.parts.size(); ++i) {
        if (entry.key() == (type.is(Kind::Record) ? type.names[i] : type.parts[i]->name))
          translate(entry.value(), *type.parts[i], line, is_free);
      }
    }
  }
}

void LogIds::translate_array(boost::json::value& json, const ir::Type& type, uint64_t line, const IsUnused& is_free) {
  boost::json::object entries(json.storage());
  const auto add = [&](std::string_view id, boost::json::value& item) {
    const uint32_t member = member_for(type.index->symmetric_type, id, line, is_free);
    translate(item, *type.element, line, is_free);
    entries[std::to_string(member)] = std::move(item);
  };
  if (json.is_object()) {
    for (auto& entry : json.get_object()) add(entry.key(), entry.value());
  } else if (json.is_array()) {
    // The trace of a check has indices for its values.
    for (size_t i = 0; i < json.get_array().size(); ++i) add(std::to_string(i), json.get_array()[i]);
  } else {
    return;
  }
  json = std::move(entries);
}

void LogIds::restore(Value& value, std::deque<std::vector<std::string>>& keys) const {
  if (const auto found = ids_.find(value.symmetric_type); found != ids_.end()) {
    std::vector<std::string>& names = keys.emplace_back();
    for (uint32_t member = 0; member < found->first->size; ++member)
      names.push_back(member < found->second.size() ? found->second[member].text : member_of(*found->first, member));
    if (value.kind == Value::Kind::Symmetric) {
      value = Value::name(names[static_cast<size_t>(value.number)]);
    } else {
      value.keys = &names;
    }
  }
  for (Value& item : value.items) restore(item, keys);
}

}  // namespace vervet::testing
