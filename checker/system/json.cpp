#include "system/json.hpp"

#include <array>
#include <boost/json/monotonic_resource.hpp>

#include "support/text.hpp"

namespace vervet {
namespace {

namespace json = boost::json;

json::object step_to_json(const ShownStep& step, bool is_start, const json::storage_ptr& storage) {
  json::object object(storage);
  if (!step.op.empty()) object["op"] = step.op;
  is_start |= step.op == "reset";
  if (step.op.empty() && !is_start) object["action"] = step.action;
  if (is_start && step.action != "start") object["name"] = step.action;
  if (step.op.empty() || is_start) object["args"] = arguments_to_json(step, storage);
  if (!step.choices.empty()) {
    json::array& choices = object["choices"].emplace_array();
    for (const auto& [name, value] : step.choices) choices.push_back(json::object{{name, to_json(value)}});
  }
  if (step.refused) object["refused"] = true;
  if (step.result) object["returns"] = to_json(*step.result, storage);
  if (step.state) object["state"] = to_json(*step.state, storage);
  if (step.fault) {
    object["error"] = json_text(step.fault->message);
    add_location(object, step.fault->where);
  }
  return object;
}

}  // namespace

void add_location(json::object& object, const Location& where) {
  if (where.line == 0) return;
  object["file"] = json_text(where.file);
  object["line"] = where.line;
}

json::object values_to_json(const ConcreteValues& concrete) {
  json::object values;
  for (const SymmetricType* symmetric_type : concrete.types())
    values[symmetric_type->name] = to_json(Value{.kind = Value::Kind::List, .items = concrete.of(*symmetric_type)});
  return values;
}

json::value to_json(const Value& value, const json::storage_ptr& storage) {
  switch (value.kind) {
    case Value::Kind::None: return json::value(storage);
    case Value::Kind::Bool: return json::value(value.number != 0, storage);
    case Value::Kind::Integer:
    case Value::Kind::Symmetric: return json::value(value.number, storage);
    case Value::Kind::Name:
    case Value::Kind::Text: return json::value(value.text, storage);
    case Value::Kind::List:
    case Value::Kind::Array:
    case Value::Kind::Set:
    case Value::Kind::Variant:
    case Value::Kind::Record: break;
  }
  if (value.keys != nullptr) {
    json::object object(value.items.size(), storage);
    for (size_t i = 0; i < value.items.size(); ++i) object.emplace((*value.keys)[i], to_json(value.items[i], storage));
    return object;
  }
  json::array array(storage);
  array.reserve(value.items.size());
  for (const Value& item : value.items) array.push_back(to_json(item, storage));
  return array;
}

json::object arguments_to_json(const ShownStep& step, const json::storage_ptr& storage) {
  json::object arguments(storage);
  for (const auto& [name, value] : step.arguments) arguments.emplace(name, to_json(value, storage));
  return arguments;
}

json::string json_text(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const char32_t character = take_character(text);
    append_character(valid, character == invalid_character ? U'\uFFFD' : character);
  }
  return {valid};
}

json::array texts_to_json(const std::vector<std::string>& texts) {
  json::array array;
  for (const std::string& text : texts) array.emplace_back(json_text(text));
  return array;
}

void write_json(JsonWriter& writer, const ShownTrace& trace) {
  constexpr size_t steps_always_written = 1000;
  std::array<unsigned char, 8192> arena;
  writer.begin_object();
  writer.key("start").value(step_to_json(trace.step(0), true, {}));
  writer.key("steps").begin_array();
  for (size_t position = 1; position <= trace.length; ++position) {
    if (position > steps_always_written && writer.should_stop()) {
      writer.value(json::object{{"omitted_steps", trace.length - position + 1}});
      break;
    }
    json::monotonic_resource storage(arena.data(), arena.size());
    writer.value(step_to_json(trace.step(position), false, &storage));
  }
  writer.end();
  if (trace.loop) writer.key("loop").value(*trace.loop);
  if (trace.is_shortest_in_doubt) writer.key("shortest").value(false);
  writer.end();
}

}  // namespace vervet
