// A suite as a doctest source file. Its steps are rows of a table, which compile far faster than statements would, and
// values are compared as text, so that a fixture can report them in its own types.
#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>
#include <sstream>

#include "report/suite.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

constexpr std::string_view runner = R"(
#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#ifndef VERVET_FIXTURE
#define VERVET_FIXTURE "fixture.hpp"
#endif
#include VERVET_FIXTURE

namespace {
namespace vervet_walks {

template <template <class> class Probe, class T, class = void>
constexpr bool has = false;
template <template <class> class Probe, class T>
constexpr bool has<Probe, T, std::void_t<Probe<T>>> = true;
template <class T> using Presence = decltype(std::declval<T>().has_value());
template <class T> using Elements = decltype(std::begin(std::declval<T&>()));
template <class T> using Alternatives = decltype(std::declval<T>().valueless_by_exception());
template <class T> using Keys = typename T::key_type;

template <class T>
std::string text_of(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    return std::string(value);
  } else if constexpr (has<Presence, T>) {
    return value ? text_of(*value) : "none";
  } else if constexpr (has<Alternatives, T>) {
    return std::visit([](const auto& alternative) { return text_of(alternative); }, value);
  } else {
    std::vector<std::string> parts;
    if constexpr (has<Elements, T>) {
      for (const auto& part : value) parts.push_back(text_of(part));
    } else {
      std::apply([&](const auto&... part) { (parts.push_back(text_of(part)), ...); }, value);
    }
    if (has<Keys, T>) std::sort(parts.begin(), parts.end());
    std::string text;
    for (const std::string& part : parts) text += (&part == parts.data() ? "" : ", ") + part;
    return "[" + text + "]";
  }
}

struct Seen {
  template <class T>
  void operator=(const T& value) { text = text_of(value); }
  void skip() { is_skipped = true; }
  std::string text;
  bool is_skipped = false;
};

// A call with what it must return, if anything; or, where `call` is -1, the value that a variable has after it.
struct Row {
  int call;
  const char* name;
  const char* text;
};

std::string perform(Fixture& fixture, int call);
bool compares_a_change(std::map<std::string, Seen>& state);

// The steps in the first rows of a walk, with what the model expects of each. A long trace keeps its end.
std::string trace_of(const Row* rows, size_t count) {
  const size_t most_steps = 200;
  std::vector<std::string> steps;
  for (const Row* row = rows; row != rows + count; ++row) {
    if (row->call >= 0) steps.push_back("\n  " + std::to_string(steps.size()) + "  " + row->name);
    if (row->text != nullptr) steps.back() += (row->call < 0 ? "  " + std::string(row->name) + " = " : "  returns ") + row->text;
  }
  const size_t first = steps.size() - std::min(steps.size(), most_steps);
  std::string text = first > 0 ? "the end of the trace:" : "the trace:";
  for (size_t step = first; step < steps.size(); ++step) text += steps[step];
  return text;
}

template <size_t Count>
void run(const Row (&rows)[Count]) {
  Fixture fixture;
  std::map<std::string, std::string> expected;
  for (size_t next = 0, step = 0; next < Count; ++step) {
    const Row& row = rows[next++];
    for (; next < Count && rows[next].call < 0; ++next) expected[rows[next].name] = rows[next].text;
    INFO(trace_of(rows, next));
    INFO("step " << step << ": " << std::string(row.name));
    const std::string returned = perform(fixture, row.call);
    if (row.text != nullptr) REQUIRE(returned == std::string(row.text));
    std::map<std::string, Seen> state;
    fixture.observe(state);
    for (const auto& variable : expected) {
      INFO("variable " << variable.first);
      REQUIRE_MESSAGE(state.count(variable.first) == 1, "Fixture::observe must report it, or call state[name].skip() for it");
    }
    REQUIRE_MESSAGE(compares_a_change(state), "vacuous: the walks compare no result and no variable that changes");
    for (const auto& variable : state) {
      INFO("variable " << variable.first);
      REQUIRE_MESSAGE(expected.count(variable.first) == 1, "the model has no such variable");
      if (!variable.second.is_skipped) REQUIRE(variable.second.text == expected[variable.first]);
    }
  }
}
)";

constexpr std::string_view taken_words =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t char16_t char32_t "
    "class co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype "
    "default delete do double dynamic_cast else enum errno explicit export extern false Fixture float for friend goto "
    "if inline int linux long mutable namespace new noexcept not not_eq nullptr observe operator or or_eq private "
    "protected public register reinterpret_cast requires reset return short signed sizeof static static_assert "
    "static_cast std struct switch template this thread_local throw true try typedef typeid typename union unix "
    "unsigned using virtual void volatile wchar_t while xor xor_eq CHECK EOF FAIL INFO NULL REQUIRE WARN ";

/// A C++ name like `name` that is not yet among `used`.
std::string identifier(std::string name, std::set<std::string>& used) {
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) name.insert(0, "_");
  if (taken_words.find(" " + name + " ") != std::string_view::npos) name += '_';
  std::string unique = name;
  for (int copy = 2; !used.insert(unique).second; ++copy) unique = name + std::to_string(copy);
  return unique;
}

/// A C++ string literal. It is all ASCII, so that it means the same bytes to every compiler.
std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\' || c == '?') quoted += '\\';
    quoted += byte < 0x20 || byte > 0x7E ? fmt::format("\\{:03o}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

/// What the runner's `text_of` gives for the value.
std::string plain_text(const Value& value) {
  using Kind = Value::Kind;
  if (value.kind == Kind::Text) return value.text;
  if (value.kind == Kind::Symmetric) return std::to_string(value.number);
  if (value.kind < Kind::List) return to_string(value);
  const bool is_map = value.symmetric_type != nullptr && value.keys != nullptr;
  const bool is_member = value.kind == Kind::Variant;
  std::vector<std::string> parts;
  for (const Value& item : is_member ? value.items[0].items : value.items) {
    parts.push_back(is_map ? fmt::format("[{}, {}]", (*value.keys)[parts.size()], plain_text(item)) : plain_text(item));
  }
  if (is_member) parts.insert(parts.begin(), value.items[0].text);
  if (is_map || value.kind == Kind::Set) std::ranges::sort(parts);
  return "[" + join(parts) + "]";
}

/// The fixture's method for one action.
struct Method {
  Method(const SuiteReport& report, const ActionInfo& action, std::string own_name) : name(std::move(own_name)) {
    for (const Parameter& parameter : action.parameters) {
      // Only an optional's first value is `none`, and those are passed as text.
      Value first = parameter.value(0);
      report.drawn.rewrite(first);
      const bool is_number = first.kind == Value::Kind::Integer || first.kind == Value::Kind::Symmetric;
      types.emplace_back(first.kind == Value::Kind::Bool ? "bool" : is_number ? "long long" : text_type);
    }
  }

  std::string call(const ShownStep& step) const {
    std::vector<std::string> arguments;
    for (const auto& argument : step.arguments) {
      const std::string text = plain_text(argument.second);
      const bool is_lowest = argument.second.number == INT64_MIN;
      arguments.push_back(types[arguments.size()] == text_type ? literal(text)
                          : is_lowest                          ? "-9223372036854775807 - 1"
                                                               : text);
    }
    return fmt::format("fixture.{}({})", name, join(arguments));
  }

  static constexpr std::string_view text_type = "const std::string&";
  std::string name;
  std::vector<std::string_view> types;
};

std::vector<Method> methods_of(const SuiteReport& report) {
  const ModelSignature& signature = report.system.signature();
  std::vector<Method> methods;
  std::set<std::string> used;
  for (const ActionInfo& action : signature.actions) {
    const bool is_only_start = signature.is_start(action) && action.steps.size() == signature.starts.size();
    methods.emplace_back(report, action, is_only_start ? "reset" : identifier(action.name, used));
  }
  return methods;
}

}  // namespace

void write_fixture(std::ostream& out, const SuiteReport& report) {
  const ModelSignature& signature = report.system.signature();
  const std::vector<Method> methods = methods_of(report);
  out << "#pragma once\n\n#include <string>\n\n// Each walk gets a new one.\nstruct Fixture {\n";
  for (size_t i = 0; i < methods.size(); ++i) {
    std::vector<std::string> parameters;
    std::set<std::string> used;
    for (const Parameter& parameter : signature.actions[i].parameters) {
      parameters.push_back(fmt::format("{} {}", methods[i].types[parameters.size()], identifier(parameter.name, used)));
    }
    const bool has_result = signature.actions[i].has_result;
    const std::string& action = signature.actions[i].name;
    if (!methods[i].name.starts_with(action) && !signature.is_start(signature.actions[i]))
      out << "  // for '" << printable(action) << "'\n";
    out << fmt::format("  {} {}({}) {{{}}}\n", has_result ? "auto" : "void", methods[i].name, join(parameters),
                       has_result ? " return \"the result\"; " : "");
  }
  out << "\n  // Report every variable, in bool, integers, strings (also for enum members), optional, containers, and\n"
         "  // tuples for records. A member with a payload is a tuple of its name and its fields, and may be in a "
         "variant.\n"
         "  // For one that you cannot see, write state[name].skip().\n"
         "  template <class State>\n  void observe(State& state) {\n";
  const std::vector<Word> blank(signature.words());
  const Value variables = report.system.show_state(blank.data());
  for (const std::string& name : *variables.keys) out << "    // state[" << literal(name) << "] = ...;\n";
  out << "  }\n};\n";
}

void write_doctest(std::ostream& out, const SuiteReport& report) {
  out << "// Written by `vervet walk` from " << literal(report.title) << ". It needs C++17.\n// "
      << to_string(report.result()) << ": " << join(summary_lines(report), "\n// ")
      << "\n//\n// Fill in this fixture.hpp, which `--format fixture` writes, or define VERVET_FIXTURE as "
         "another:\n//\n";
  std::stringstream fixture;
  write_fixture(fixture, report);
  for (std::string line; std::getline(fixture, line);) out << (line.empty() ? "//" : "//   ") << line << '\n';
  out << runner;

  const ModelSignature& signature = report.system.signature();
  const std::vector<Method> methods = methods_of(report);
  std::map<uint32_t, std::string> calls;
  // The call of a step with slots differs from state to state, so those are numbered after the steps.
  std::map<std::string, uint32_t> calls_with_members;
  std::map<std::string, std::string> first_values;
  std::set<std::string> changing;
  std::map<size_t, std::string> first_results;
  bool results_vary = false;
  report.for_each_walk(out, [&](size_t index, const ShownTrace& walk) {
    out << "\nconst Row walk_" << index + 1 << "[] = {\n";
    Value before;
    for (size_t position = 0; position <= walk.length && out; ++position) {
      const StepId id = report.suite.walks[index][position];
      ShownStep step = walk.step(position);
      uint32_t number = number_of(id);
      if (signature.action_of(id).has_slots()) {
        const auto next = static_cast<uint32_t>(signature.steps.end + calls_with_members.size());
        number = calls_with_members.try_emplace(step.label(), next).first->second;
      }
      if (std::string& code = calls[number]; code.empty()) {
        const std::string call = methods[signature.action_index(id)].call(step);
        code = step.result ? "return text_of(" + call + ");" : call + "; break;";
      }
      out << fmt::format("  {{{}, {}, {}}},", number, literal(step.label()),
                         step.result ? literal(plain_text(*step.result)) : "nullptr");
      for (size_t i = 0; i < step.state->items.size(); ++i) {
        if (position > 0 && before.items[i] == step.state->items[i]) continue;
        const std::string name = literal((*step.state->keys)[i]);
        const std::string value = literal(plain_text(step.state->items[i]));
        out << fmt::format(" {{-1, {}, {}}},", name, value);
        if (first_values.try_emplace(name, value).first->second != value) changing.insert(name);
      }
      out << '\n';
      if (step.result) {
        const std::string result = plain_text(*step.result);
        results_vary |= first_results.try_emplace(signature.action_index(id), result).first->second != result;
      }
      before = std::move(*step.state);
    }
    out << "};\nTEST_CASE(" << literal(fmt::format("{}: walk {}", report.title, index + 1)) << ") { run(walk_"
        << index + 1 << "); }\n";
  });
  // A file with no test case would pass.
  if (report.suite.walks.empty())
    out << "\nTEST_CASE(" << literal(report.title) << ") { FAIL(\"vacuous: the suite has no walk\"); }\n";
  out << "\nstd::string perform(Fixture& fixture, int call) {\n  switch (call) {\n";
  for (const auto& [number, code] : calls) out << "    case " << number << ": " << code << '\n';
  out << "  }\n  return {};\n}\n\nbool compares_a_change([[maybe_unused]] std::map<std::string, Seen>& state) {\n";
  for (const std::string& name : changing) out << "  if (!state[" << name << "].is_skipped) return true;\n";
  out << fmt::format("  return {};\n", results_vary) << "}\n\n}  // namespace vervet_walks\n}  // namespace\n";
}

}  // namespace vervet
