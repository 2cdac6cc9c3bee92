#include "testing/conformance/log_line.hpp"

#include <fmt/core.h>

#include <bit>

#include "support/text.hpp"

namespace vervet::testing {
namespace {

namespace json = boost::json;

void append_number(uint64_t number, std::string& key) {
  for (; number >= 0x80; number >>= 7) key += static_cast<char>(number | 0x80);
  key += static_cast<char>(number);
}

void append_text(std::string_view text, std::string& key) {
  append_number(text.size(), key);
  key += text;
}

void append_value(const json::value& value, std::string& key);

void append_object(const json::object* object, std::string& key) {
  append_number(object != nullptr ? object->size() : 0, key);
  if (object == nullptr) return;
  for (const auto& entry : *object) {
    append_text(entry.key(), key);
    append_value(entry.value(), key);
  }
}

void append_value(const json::value& value, std::string& key) {
  key += static_cast<char>(value.kind());
  switch (value.kind()) {
    case json::kind::null: return;
    case json::kind::bool_: return append_number(value.get_bool() ? 1 : 0, key);
    case json::kind::int64: return append_number(static_cast<uint64_t>(value.get_int64()), key);
    case json::kind::uint64: return append_number(value.get_uint64(), key);
    case json::kind::double_: return append_number(std::bit_cast<uint64_t>(value.get_double()), key);
    case json::kind::string: return append_text(value.get_string(), key);
    case json::kind::object: return append_object(&value.get_object(), key);
    case json::kind::array: break;
  }
  append_number(value.get_array().size(), key);
  for (const json::value& item : value.get_array()) append_value(item, key);
}

template <class Map>
const typename Map::mapped_type& look_up(const Map& known, std::string_view name, std::string_view what) {
  if (const auto found = known.find(name); found != known.end()) return found->second;
  std::vector<std::string> names;
  for (const auto& entry : known) {
    if (!entry.first.empty()) names.push_back(entry.first);
  }
  const std::string guess = suggest(name, names);
  throw InputError(fmt::format("the model has no {} '{}'", what, shorten(name, 80)),
                   guess.empty() && !names.empty() ? "it has " + in_words(names) : guess);
}

}  // namespace

LogLine::LogLine(json::object& json) {
  std::string_view op;
  std::string_view start;
  for (auto& entry : json) {
    const std::string_view key = entry.key();
    json::value& value = entry.value();
    const auto require = [&](bool is_right, std::string_view form) {
      if (!is_right) throw InputError(fmt::format("\"{}\" must be {}", key, form));
    };
    if (key == "returns") returns = &value;
    if (value.is_null()) continue;
    if (key == "action" || key == "op") {
      require(value.is_string(), "a string");
      (key == "op" ? op : name) = value.get_string();
    } else if (key == "args" || key == "observed" || key == "state") {
      require(value.is_object(), "an object");
      (key == "args" ? args : key == "state" ? state : observed) = &value.get_object();
    } else if (key == "refused") {
      require(value.is_bool(), "true or false");
      refused = value.get_bool();
    } else if (key == "name" && value.is_string()) {
      start = value.get_string();
    }
  }
  if (!name.empty() && ((op == "reset" && name != op) || op == "observe" || op == "reopen" || op == "close")) {
    throw InputError(fmt::format("this line has both an action and the op \"{}\"", op),
                     R"(an "op" stands in place of an action, so leave one of them out)");
  }
  if (op == "reset") {
    kind = Kind::Reset;
    name = start;
    refused = false;
  } else if (op == "observe" || op == "reopen" || op == "close") {
    kind = op == "close" ? Kind::Close : Kind::Observe;
  } else if (op == "undo" || op == "redo") {
    throw InputError(fmt::format("a log cannot have the op \"{}\"", op), "make it an action of the model");
  } else if (name.empty()) {
    throw InputError("this line names no action", R"(a line has an "action", or is {"op": "reset"})");
  }
}

const json::value* LogLine::argument(std::string_view parameter) const {
  const json::value* given = args != nullptr ? args->if_contains(parameter) : nullptr;
  return given == nullptr && observed != nullptr ? observed->if_contains(parameter) : given;
}

void LogLine::append_key(std::string& key) const {
  key += static_cast<char>(kind);
  key += static_cast<char>(refused);
  append_text(name, key);
  for (const json::object* object : {args, observed, state}) append_object(object, key);
  if (returns != nullptr) append_value(*returns, key);
}

LogNames::LogNames(const codegen::CompiledModel& system) : system_(system) {
  const ModelSignature& signature = system.signature();
  starts_.try_emplace("");
  for (size_t i = 0; i < signature.actions.size(); ++i) {
    const ActionInfo& action = signature.actions[i];
    (signature.is_start(action) ? starts_ : actions_)[action.name].push_back(i);
    if (signature.is_start(action) && !action.name.empty()) starts_[""].push_back(i);
  }
  for (const ir::Variable* variable : system.model().state)
    fields_.try_emplace(variable->name, Field{variable->type, variable->offset});
  for (const ir::Function* def : system.model().observables) fields_.try_emplace(def->name, Field{def->result, 0, def});
}

const std::vector<size_t>& LogNames::actions(const LogLine& line) const {
  return line.kind == LogLine::Kind::Reset ? look_up(starts_, line.name, "start")
                                           : look_up(actions_, line.name, "action");
}

const ir::Action& LogNames::code_of(size_t action) const {
  const ir::Model& model = system_.model();
  return action < model.starts.size() ? model.starts[action] : model.actions[action - model.starts.size()];
}

const ir::Type& LogNames::parameter_type(size_t action, std::string_view name) const {
  const ActionInfo& info = system_.signature().actions[action];
  const auto found = std::ranges::find(info.parameters, name, &Parameter::name);
  if (found == info.parameters.end()) {
    std::vector<std::string> names;
    names.reserve(info.parameters.size());
    for (const Parameter& parameter : info.parameters) names.push_back(parameter.name);
    throw InputError(fmt::format("{} has no parameter '{}'", info.name, shorten(name, 80)), suggest(name, names));
  }
  const auto index = static_cast<size_t>(found - info.parameters.begin());
  const ir::Action& code = code_of(action);
  return *(found->is_slot ? code.member(index)->type : code.effect->parameters[index]->type);
}

const LogNames::Field& LogNames::field(std::string_view name) const { return look_up(fields_, name, "variable"); }

}  // namespace vervet::testing
