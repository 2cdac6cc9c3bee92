#include "report/conditions.hpp"

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>

#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

/// One use of an option. All three forms are made from the list of these, so they cannot disagree.
struct Setting {
  std::string option;
  std::string value;
  /// The key in JSON. It holds an object for constants, an array for a list, and otherwise the value.
  std::string key;
  std::string constant;
  bool is_list = false;
};

std::vector<Setting> settings_of(const Conditions& conditions) {
  std::vector<Setting> settings;
  for (const auto& [name, value] : conditions.defines) settings.push_back({"define", value, "defines", name});
  for (const auto& [name, value] : conditions.old_defines)
    settings.push_back({"old-define", value, "old_defines", name});
  for (const auto& [name, value] : conditions.new_defines)
    settings.push_back({"new-define", value, "new_defines", name});
  if (!conditions.view.empty()) settings.push_back({"view", conditions.view, "view"});
  if (!conditions.shard.empty()) settings.push_back({"shard", conditions.shard, "shard"});
  for (const std::string& name : conditions.properties) settings.push_back({"property", name, "properties", "", true});
  if (conditions.deadlock_off) settings.push_back({"deadlock", "off", "deadlock"});
  if (conditions.bound) settings.push_back({"bound", std::to_string(*conditions.bound), "bound"});
  if (!conditions.start_element.empty())
    settings.push_back({"start-element", conditions.start_element, "start_element"});
  for (const std::string& name : conditions.excused) settings.push_back({"excuse", name, "excused", "", true});
  if (conditions.strength) settings.push_back({"strength", std::to_string(*conditions.strength), "strength"});
  if (conditions.step_budget) settings.push_back({"budget", std::to_string(*conditions.step_budget), "budget"});
  return settings;
}

}  // namespace

std::string conditions_line(const Conditions& conditions) {
  std::vector<std::string> words;
  for (const Setting& setting : settings_of(conditions)) {
    words.push_back(setting.option == "define" ? "-D" : "--" + setting.option);
    words.push_back(setting.constant.empty() ? setting.value : setting.constant + "=" + setting.value);
  }
  return words.empty() ? "" : "conditions: " + printable(shell_command(words));
}

void write_conditions(std::ostream& out, const Conditions& conditions) {
  if (!conditions.cuts.empty()) out << cuts_line(conditions) << '\n';
  if (const std::string line = conditions_line(conditions); !line.empty()) out << line << '\n';
}

boost::json::object conditions_to_json(const Conditions& conditions) {
  boost::json::object object;
  for (const Setting& setting : settings_of(conditions)) {
    if (!setting.constant.empty()) {
      boost::json::value& constants = object.emplace(setting.key, boost::json::object()).first->value();
      constants.as_object()[json_text(setting.constant)] = json_text(setting.value);
    } else if (setting.is_list) {
      boost::json::value& list = object.emplace(setting.key, boost::json::array()).first->value();
      list.as_array().emplace_back(json_text(setting.value));
    } else {
      object[setting.key] = json_text(setting.value);
    }
  }
  return object;
}

std::vector<std::pair<std::string, std::string>> conditions_to_junit(const Conditions& conditions) {
  std::vector<std::pair<std::string, std::string>> properties;
  for (const Setting& setting : settings_of(conditions))
    properties.emplace_back(setting.option + (setting.constant.empty() ? "" : "." + setting.constant), setting.value);
  for (const auto& [assumption, steps] : conditions.cuts)
    properties.emplace_back("assumption." + assumption.name, conditions.has_counts ? std::to_string(steps) : "");
  return properties;
}

void Conditions::state_assumptions(std::span<const Assumption> assumptions) {
  cuts.clear();
  for (const Assumption& assumption : assumptions) cuts.push_back({assumption});
  has_counts = false;
}

std::string cuts_line(const Conditions& conditions) {
  std::vector<std::string> parts;
  for (const auto& [assumption, steps] : conditions.cuts)
    parts.push_back(assumption.name + (conditions.has_counts ? " (" + counted(steps, "step") + ")" : ""));
  return (conditions.has_counts ? "cut by assumptions: " : "within the assumptions: ") + printable(join(parts));
}

void write_assumptions(JsonWriter& writer, const Conditions& conditions) {
  boost::json::array all;
  for (const auto& [assumption, steps] : conditions.cuts) {
    boost::json::object object{{"name", json_text(assumption.name)}};
    if (conditions.has_counts) object["cut"] = steps;
    add_location(object, assumption.where);
    all.emplace_back(std::move(object));
  }
  if (!all.empty()) writer.key("assumptions").value(all);
}

}  // namespace vervet
