#include "testing/conformance/log_ids.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

#include "ir/generated_types.hpp"
#include "testing/process/json_matching.hpp"

namespace vervet::testing {

uint32_t LogIds::member_for(const SymmetricType& symmetric_type, std::string_view text, const Position& position) {
  std::vector<Id>& ids = ids_[&symmetric_type];
  const size_t hash = std::hash<std::string_view>()(text);
  const auto is_it = [&](const Id& id) { return id.hash == hash && id.text == text; };
  auto member = static_cast<uint32_t>(std::ranges::find_if(ids, is_it) - ids.begin());
  if (member == ids.size()) {
    member = free_member(symmetric_type, ids, position);
    if (member == ids.size()) ids.emplace_back();
    ids[member].text = text;
    ids[member].hash = hash;
  }
  ids[member].last_line = position.line;
  return member;
}

uint32_t LogIds::free_member(const SymmetricType& symmetric_type, std::span<const Id> ids, const Position& position) {
  using enum KnownSet::Use;
  const auto use_in = [&](const SharedSet& set, uint32_t member) {
    return position.uses.of(*set, symmetric_type, member);
  };
  boost::container::small_vector<uint32_t, 16> free;
  for (auto member = static_cast<uint32_t>(ids.size()); member < symmetric_type.size; ++member) free.push_back(member);
  for (uint32_t member = 0; member < ids.size(); ++member) {
    const Id& id = ids[member];
    // One that was finished with, and is in use again, has come back in a step that did not show its new value.
    if (id.last_line != position.line &&
        (use_in(position.set, member) != InARoot || (id.left_in != nullptr && use_in(id.left_in, member) != InARoot)))
      free.push_back(member);
  }
  if (free.empty()) throw TooManyIds(symmetric_type);
  for (size_t i = 1; i < free.size() && !has_guessed_; ++i)
    has_guessed_ = !position.uses.are_interchangeable(*position.set, symmetric_type, free[0], free[i]);
  return free[0];
}

void LogIds::note_states(const Position& position) {
  for (auto& [type, ids] : ids_) {
    for (Id& id : ids) {
      if (id.last_line == position.line) id.left_in = position.set;
    }
  }
}

void LogIds::translate(boost::json::value& json, const ir::Type& type, const Position& position) {
  using Kind = ir::Type::Kind;
  if (!type.has_symmetry || json.is_null()) return;
  if (type.is(Kind::Optional)) return translate(json, *type.element, position);
  if (ir::is_as_type(type)) {
    if (json.is_string()) {
      json = member_for(type.symmetric_type, json.get_string(), position) + int64_t{0};
    } else if (json.is_uint64()) {
      json = member_for(type.symmetric_type, std::to_string(json.get_uint64()), position) + int64_t{0};
    } else if (const std::optional<int64_t> number = process::whole_number(json)) {
      json = member_for(type.symmetric_type, std::to_string(*number), position) + int64_t{0};
    }
  } else if (type.is(Kind::Array) && ir::is_as_type(*type.index)) {
    translate_array(json, type, position);
  } else if (json.is_array() && type.element != nullptr) {
    for (boost::json::value& item : json.get_array()) translate(item, *type.element, position);
  } else if (json.is_object()) {
    for (auto& entry : json.get_object()) {
      if (type.is(Kind::Array)) translate(entry.value(), *type.element, position);
      for (size_t i = 0; i < type.parts.size(); ++i) {
        if (entry.key() == (type.is(Kind::Record) ? type.names[i] : type.parts[i]->name))
          translate(entry.value(), *type.parts[i], position);
      }
    }
  }
}

void LogIds::translate_array(boost::json::value& json, const ir::Type& type, const Position& position) {
  boost::json::object entries(json.storage());
  const auto add = [&](std::string_view id, boost::json::value& item) {
    const uint32_t member = member_for(type.index->symmetric_type, id, position);
    translate(item, *type.element, position);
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
