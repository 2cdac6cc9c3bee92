// SARIF 2.1.0 (OASIS, 2020), which code hosts show beside the lines of a pull request. Each property is a rule. One
// that does not pass is also a result at its line, and its trace is a code flow through the lines of the actions.
#include <fmt/core.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/json/serialize.hpp>
#include <filesystem>
#include <map>

#include "report/commands/check_report.hpp"
#include "report/text.hpp"
#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

namespace fs = std::filesystem;
namespace json = boost::json;

constexpr size_t most_sarif_steps = 999;

/// A file inside the working folder gets a relative URI, because that is how a code host finds it.
std::string uri_of(const std::string& file) {
  const fs::path whole = fs::absolute(file.empty() ? "." : file).lexically_normal();
  const fs::path relative = whole.lexically_relative(fs::current_path());
  const bool is_inside = !relative.empty() && *relative.begin() != "..";
  return is_inside ? percent_encoded(relative.string()) : "file://" + percent_encoded(whole.string());
}

/// In a message, braces are placeholders (section 3.11.5) and `[text](target)` is a link (3.11.6).
json::object message(std::string text) {
  boost::replace_all(text, "{", "{{");
  boost::replace_all(text, "}", "}}");
  if (text.find("](") != std::string::npos) {
    boost::replace_all(text, "[", "\\[");
    boost::replace_all(text, "]", "\\]");
  }
  return {{"text", json_text(text)}};
}

json::object location(const Location& where, const CheckedFile& file) {
  const json::object artifact{{"uri", uri_of(where.file.empty() ? file.path : where.file)}};
  const json::object region{{"startLine", std::max(1U, where.line)}, {"startColumn", std::max(1U, where.column)}};
  return {{"physicalLocation", json::object{{"artifactLocation", artifact}, {"region", region}}}};
}

json::array array_of(json::object item) {
  json::array array;
  array.emplace_back(std::move(item));
  return array;
}

json::object code_flow(const CheckedFile& file, const Trace& trace) {
  json::array steps;
  const ShownTrace shown = show_folded(*file.system, trace);
  const auto add = [&](size_t position, const ShownStep& step, const std::optional<Value>& before) {
    std::string text = fmt::format("{}: {}", step.label(), join(describe_effects(step, before)));
    if (position > 0 && !before) text = fmt::format("step {}, after some that are left out; {}", position, text);
    if (shown.loop == position) text += position < shown.length ? " (the loop starts here)" : " (for ever)";
    json::object place = location(step.where, file);
    place["message"] = message(text);
    steps.emplace_back(json::object{{"location", std::move(place)}, {"executionOrder", position}});
  };
  for_each_in_excerpt(shown, most_sarif_steps, add);
  return {{"threadFlows", array_of({{"locations", std::move(steps)}})}};
}

class SarifRun {
 public:
  explicit SarifRun(const Conditions& conditions) : conditions_(conditions_line(conditions)) {}

  void add(const CheckedFile& file) {
    if (!file.skipped.empty()) {
      notifications.emplace_back(json::object{{"level", "warning"},
                                              {"message", message(file.path + " was not checked: " + file.skipped)},
                                              {"locations", array_of(location({}, file))}});
    }
    for (const auto& [assumption, steps] : file.result.cuts) {
      const std::string text = fmt::format("the assumption {} cut {}", assumption.name, counted(steps, "step"));
      notifications.emplace_back(json::object{
          {"level", "note"}, {"message", message(text)}, {"locations", array_of(location(assumption.where, file))}});
    }
    for (const Diagnostic& error : file.errors) {
      results.emplace_back(result(rule("invalid-model", "The file must be a valid model."), "error",
                                  error.message + (error.hint.empty() ? "" : ": " + error.hint),
                                  location(error.where, file)));
    }
    for (const PropertyResult& property : file.result.properties) {
      const PropertyHeading& heading = property.heading;
      const size_t index = rule(heading.name, description_of(heading));
      if (property.outcome() == Result::Holds) continue;
      if (property.outcome() == Result::Incomplete && file.result.simulation && !file.result.cut_short) continue;
      json::object entry = result(index, property.outcome() == Result::Violated ? "error" : "warning",
                                  describe_outcome(property), location(file.place_of(property), file));
      if (const Trace* trace = trace_of(property.verdict)) entry["codeFlows"] = array_of(code_flow(file, *trace));
      entry["properties"] =
          json::object{{"spec", json_text(file.path)}, {"result", to_string(result_of(property.verdict))}};
      results.emplace_back(std::move(entry));
    }
  }

  json::array rules;
  json::array results;
  json::array notifications;

 private:
  static std::string description_of(const PropertyHeading& heading) {
    if (!heading.description.empty()) return heading.description;
    if (heading.kind == PropertyKind::Deadlock) return "Every state that is not final can change.";
    if (heading.kind == PropertyKind::Errors) return "No step of the model is an error.";
    if (heading.kind == PropertyKind::Action) return "The action is enabled in some reachable state.";
    if (heading.kind == PropertyKind::Disabled) return "No action that is expected to be disabled is enabled.";
    return fmt::format("{} {}", to_string(heading.kind), heading.name);
  }

  /// Properties that share a name share a rule, because an id must be unique.
  size_t rule(const std::string& id, const std::string& description) {
    const auto [entry, is_new] = indices_.emplace(id, rules.size());
    if (is_new) rules.emplace_back(json::object{{"id", json_text(id)}, {"shortDescription", message(description)}});
    return entry->second;
  }

  json::object result(size_t index, std::string_view level, const std::string& text, json::object place) const {
    return {{"ruleId", rules[index].at("id")},
            {"ruleIndex", index},
            {"level", level},
            {"message", message(conditions_.empty() ? text : text + "\n" + conditions_)},
            {"locations", array_of(std::move(place))}};
  }

  /// An alert is read on its own, so each repeats the conditions.
  std::string conditions_;
  std::map<std::string, size_t> indices_;
};

}  // namespace

void write_sarif(std::ostream& out, const CheckReport& report, std::string_view tool_version) {
  SarifRun found(report.conditions);
  for (const CheckedFile& file : report.files) found.add(file);
  // A code host may drop every result of a run that was not successful. An invalid file or an undecided property is a
  // result of its own, and does not spoil the others.
  const json::object invocation{{"executionSuccessful", true},
                                {"exitCode", report.exit_code()},
                                {"toolExecutionNotifications", std::move(found.notifications)}};
  const json::object driver{{"name", "vervet"}, {"version", tool_version}, {"rules", std::move(found.rules)}};
  json::object run{{"tool", json::object{{"driver", driver}}},
                   {"invocations", array_of(invocation)},
                   {"properties", json::object{{"conditions", conditions_to_json(report.conditions)}}},
                   {"columnKind", "unicodeCodePoints"},
                   {"results", std::move(found.results)}};
  out << json::object{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                      {"version", "2.1.0"},
                      {"runs", array_of(std::move(run))}}
      << '\n';
}

}  // namespace vervet
