#include "testing/conformance/log_ids.hpp"

#include <algorithm>
#include <utility>

#include "ir/generated_types.hpp"
#include "testing/process/json_matching.hpp"

namespace vervet::testing {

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
  if (ir::is_as_type(type)) {
    if (json.is_string()) {
      json = member_for(type.symmetric_type, json.get_string(), line, is_free) + int64_t{0};
    } else if (json.is_uint64()) {
      json = member_for(type.symmetric_type, std::to_string(json.get_uint64()), line, is_free) + int64_t{0};
    } else if (const std::optional<int64_t> number = process::whole_number(json)) {
      json = member_for(type.symmetric_type, std::to_string(*number), line, is_free) + int64_t{0};
    }
  } else if (type.is(Kind::Array) && ir::is_as_type(*type.index)) {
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
