// The settings that decide what a verdict is about. Every report states them, so that a pass with smaller constants or
// with one property left out is never taken for a pass of the whole model.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <ostream>
#include <span>
#include <string>
#include <vector>

#include "system/assumption.hpp"

namespace boost::json {
class object;
}  // namespace boost::json

namespace vervet {

class JsonWriter;

/// Each field before `cuts` is named after its option, and is empty where that option was not given.
struct Conditions {
  std::map<std::string, std::string> defines;
  std::map<std::string, std::string> old_defines;
  std::map<std::string, std::string> new_defines;
  std::string view;
  /// As in "2/4".
  std::string shard;
  std::vector<std::string> properties;
  bool deadlock_off = false;
  std::optional<uint64_t> bound;
  std::string start_element;
  std::vector<std::string> excused;
  std::optional<uint64_t> strength;
  std::optional<uint64_t> step_budget;
  /// The model's assumptions. How many steps each cut is known only where the model was searched.
  std::vector<CutCount> cuts;
  bool has_counts = true;

  void state_assumptions(std::span<const Assumption> assumptions);
};

/// One line without its line break, as in "conditions: -D MAX=2 --view 'x > 0'". It is empty if there are none.
std::string conditions_line(const Conditions& conditions);
/// Writes the line about assumptions and then that one, unless they are empty.
void write_conditions(std::ostream& out, const Conditions& conditions);
/// The value of the key "conditions", as in {"defines": {"MAX": "2"}, "view": "x > 0"}.
boost::json::object conditions_to_json(const Conditions& conditions);
/// The <property> elements of a JUnit suite, as in ("define.MAX", "2") and ("view", "x > 0").
std::vector<std::pair<std::string, std::string>> conditions_to_junit(const Conditions& conditions);

/// One line without its line break, as in "cut by assumptions: few_rows (12 steps)". There must be some.
std::string cuts_line(const Conditions& conditions);
/// Writes the key "assumptions", as in [{"name": "few_rows", "cut": 12, "file": "db.vet", "line": 3}], if there are
/// any.
void write_assumptions(JsonWriter& writer, const Conditions& conditions);

}  // namespace vervet
