#include "frontend/graphwalker/script_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/analysis/cone_of_influence.hpp"
#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

using ir::Op;
using Kind = Term::Kind;

/// Runs a parser, and blames its errors on the script.
template <class Parse>
auto parse_for(const Script& script, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    script.refuse(error.what());
  }
}

std::string_view to_string(ScriptType type) {
  return type == ScriptType::Boolean ? "a boolean" : type == ScriptType::Number ? "a number" : "a string";
}

}  // namespace

void Script::refuse(const std::string& why) const {
  throw InputError(where(), fmt::format("in {}: {}", description, why),
                   "scripts may use booleans, integers, string constants, comparisons, logic, + - * % and assignments");
}

ScriptAnalysis::ScriptAnalysis(Drawing& drawing, const ir::LoadOptions& options) : drawing_(drawing) {
  ErrorLog errors;
  for (const DrawnModel& model : drawing.models) read_actions(model, "model", errors);
  for (const Vertex& vertex : drawing.vertices) read_actions(vertex, "vertex", errors);
  for (const DrawnEdge& edge : drawing.edges) {
    read_actions(edge, "edge", errors);
    errors.attempt([&] { read_guard(edge); });
  }
  errors.throw_if_failed();
  give_titles();
  read_view(options.view);
  infer_types();
  find_relevant_variables();
  for_each_assignment([&](const Script& script, size_t target, const Term& value) {
    if (variables[target].is_relevant) errors.attempt([&] { check_types(value, script, false); });
  });
  for (const DrawnEdge& edge : drawing.edges) {
    const auto guard = guards.find(&edge);
    if (guard != guards.end()) errors.attempt([&] { check_types(guard->second.term, guard->second, true); });
  }
  for (const auto& part : view) errors.attempt([&] { check_types(part.second.term, part.second, false); });
  errors.throw_if_failed();
  find_variables_set_at_start();
  warn_of_unset_variables();
  choose_ranges(options);
}

void ScriptAnalysis::read_actions(const Element& element, std::string_view kind, ErrorLog& errors) {
  elements_.push_back(&element);
  std::vector<Script>& scripts = actions[&element];
  const auto read = [&](const ScriptText& source, std::string_view noun, const auto& parse) {
    errors.attempt([&] {
      Script script{&element,
                    fmt::format("the {} `{}` of the {} {}", noun, shorten(source.text, 200), kind, element.title)};
      script.assignments = parse_for(script, [&] { return parse(source); });
      for (Assignment& assignment : script.assignments) {
        resolve(assignment.value, script, source.is_global);
        const bool is_global = source.is_global || assignment.name.starts_with(global_prefix);
        assignment.target = variable_for(assignment.name, script, is_global);
      }
      scripts.push_back(std::move(script));
    });
  };
  for (const ScriptText& source : element.actions) read(source, "action", parse_actions);
  for (const ScriptText& source : element.test_values) read(source, test_values_key, parse_test_values);
}

void ScriptAnalysis::read_guard(const DrawnEdge& edge) {
  // An edge without a source can only be a start, and the guard of a start is not evaluated.
  if (edge.guard.text.empty() || !edge.source) return;
  Script script{&edge, fmt::format("the guard `{}` of the edge {}", shorten(edge.guard.text, 200), edge.title)};
  std::optional<Term> term = parse_for(script, [&] { return parse_guard(edge.guard); });
  if (!term) return;
  script.term = std::move(*term);
  resolve(script.term, script, edge.guard.is_global);
  guards.emplace(&edge, std::move(script));
}

void ScriptAnalysis::read_view(const std::string& text) {
  const Script whole{nullptr, "--view"};
  for (auto& [name, term] : parse_for(whole, [&] { return parse_view(text); })) {
    resolve(term, whole, false);
    view.emplace_back(name, whole).second.term = std::move(term);
  }
}

size_t ScriptAnalysis::variable_for(std::string name, const Script& script, bool is_global) {
  if (script.owner == nullptr) {
    std::vector<std::string> titles;
    for (const ScriptVariable& variable : variables) titles.push_back(variable.title);
    const auto found = std::ranges::find(titles, name);
    if (found != titles.end()) return static_cast<size_t>(found - titles.begin());
    titles.emplace(titles.begin(), control_name);
    throw InputError(fmt::format("in --view: unknown name '{}'", name), "the names are " + in_words(titles));
  }
  if (name.starts_with(global_prefix)) name.erase(0, global_prefix.size());
  if (name.find('.') != std::string::npos) script.refuse(fmt::format("objects, as in {}, are not supported", name));
  const auto model = is_global ? std::nullopt : std::optional(script.owner->model);
  const auto [entry, is_new] = indices_.emplace(std::pair(model, name), variables.size());
  if (is_new) variables.push_back({name, model});
  return entry->second;
}

void ScriptAnalysis::resolve(Term& term, const Script& script, bool is_global) {
  if (term.kind == Kind::String) strings.insert(term.text);
  if (term.kind == Kind::Name) {
    const bool is_control = script.owner == nullptr && term.text == control_name;
    term.number = is_control ? control_index : static_cast<int64_t>(variable_for(term.text, script, is_global));
  }
  for (Term& operand : term.operands) resolve(operand, script, is_global);
}

void ScriptAnalysis::give_titles() {
  std::map<std::string, int> uses{{std::string(control_name), 1}};
  for (const ScriptVariable& variable : variables) uses[variable.name] += variable.model ? 1 : 0;
  for (ScriptVariable& variable : variables) {
    const std::string scope =
        !variable.model ? std::string(global_prefix) : drawing_.models[*variable.model].title + ".";
    variable.title = (variable.model && uses[variable.name] == 1 ? "" : scope) + variable.name;
  }
}

ScriptType ScriptAnalysis::type_of(const Term& term) const {
  switch (term.kind) {
    case Kind::Boolean: return ScriptType::Boolean;
    case Kind::Number: return ScriptType::Number;
    case Kind::String: return ScriptType::String;
    case Kind::Name:
      return term.number == control_index ? ScriptType::String : variables[static_cast<size_t>(term.number)].type;
    case Kind::OneOf:
    case Kind::Range: return type_of(term.operands[0]);
    case Kind::Operation: break;
  }
  if (term.op == Op::Choose) return std::max(type_of(term.operands[1]), type_of(term.operands[2]));
  return ir::is_arithmetic(term.op) ? ScriptType::Number : ScriptType::Boolean;
}

void ScriptAnalysis::infer_types() {
  // What `n++` or `b = !b` gives is no evidence that the variable is ever set.
  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for_each_assignment([&](const Script&, size_t target, const Term& value) {
      bool is_known = variables[target].type == ScriptType::Unknown;
      value.for_each_variable([&](size_t read) { is_known &= variables[read].type != ScriptType::Unknown; });
      if (is_known) variables[target].type = type_of(value);
      has_changed |= is_known;
    });
  }
}

void ScriptAnalysis::find_relevant_variables() {
  ir::ConeOfInfluence<size_t> cone;
  const auto observe = [&](size_t variable) { cone.observe(variable); };
  for (const auto& guard : guards) guard.second.term.for_each_variable(observe);
  for (const auto& part : view) part.second.term.for_each_variable(observe);
  for_each_assignment([&](const Script&, size_t target, const Term& value) {
    value.for_each_variable([&](size_t source) { cone.add_flow(source, target); });
  });
  for (size_t variable = 0; variable < variables.size(); ++variable)
    variables[variable].is_relevant = cone.contains(variable);
  for_each_assignment([&](const Script& script, size_t target, const Term& value) {
    const ScriptVariable& variable = variables[target];
    const ScriptType type = type_of(value);
    if (!variable.is_relevant || variable.type == ScriptType::Unknown || type == ScriptType::Unknown ||
        type == variable.type)
      return;
    check_types(value, script, false);
    script.refuse(
        fmt::format("{} is {} here, and {} elsewhere", variable.title, to_string(type), to_string(variable.type)));
  });
}

void ScriptAnalysis::check_types(const Term& term, const Script& script, bool is_condition) const {
  if (term.kind == Kind::Name && type_of(term) == ScriptType::Unknown) {
    const ScriptVariable& variable = variables[static_cast<size_t>(term.number)];
    const bool is_stray = !variable.model && !term.text.starts_with(global_prefix);
    throw InputError(script.where(), fmt::format("in {}: no action ever sets {}", script.description, variable.title),
                     is_stray ? "a script that mentions 'global.' sees only global variables"
                              : fmt::format("give it a first value in its model's actions, or say with {} which values "
                                            "test code gives it",
                                            test_values_key));
  }
  if (term.is_chosen_by_test()) return;
  const bool is_logic = term.op == Op::And || term.op == Op::Or;
  for (size_t i = 0; i < term.operands.size(); ++i) {
    check_types(term.operands[i], script,
                term.op == Op::Not || (is_logic && is_condition) || (term.op == Op::Choose && i == 0));
  }
  if (term.operands.size() < 2) return;
  const ScriptType left = type_of(term.operands[term.operands.size() - 2]);
  const ScriptType right = type_of(term.operands.back());
  const bool has_string = left == ScriptType::String || right == ScriptType::String;
  if (is_logic) {
    if (!is_condition && (left != ScriptType::Boolean || right != ScriptType::Boolean))
      script.refuse("&& and || give a value only for booleans");
  } else if (term.op == Op::Choose || term.op == Op::Equal || term.op == Op::NotEqual) {
    if (left != right && (has_string || term.op == Op::Choose))
      script.refuse(fmt::format("it mixes {} and {}", to_string(left), to_string(right)));
  } else if (has_string) {
    script.refuse("strings can only be assigned, and compared with == and !=");
  }
}

void ScriptAnalysis::find_variables_set_at_start() {
  std::vector<const Element*> opening(elements_.begin(), elements_.begin() + std::ssize(drawing_.models));
  const Start& start = drawing_.starts[0];
  if (start.edge) opening.push_back(&drawing_.edges[*start.edge]);
  opening.push_back(&drawing_.vertices[start.vertex]);
  std::set<size_t> read_too_soon;
  for (const Element* element : opening) {
    for (const Script& script : actions.at(element)) {
      for (const Assignment& assignment : script.assignments) {
        assignment.value.for_each_variable([&](size_t read) {
          if (!variables[read].is_set_at_start) read_too_soon.insert(read);
        });
        variables[assignment.target].is_set_at_start = !read_too_soon.contains(assignment.target);
      }
    }
  }
}

void ScriptAnalysis::warn_of_unset_variables() {
  std::set<size_t> warned;
  for_each_assignment([&](const Script& script, size_t, const Term& value) {
    value.for_each_variable([&](size_t read) {
      if (variables[read].type != ScriptType::Unknown || !warned.insert(read).second) return;
      drawing_.warnings.emplace_back(
          script.where(), fmt::format("in {}: no action ever sets {}", script.description, variables[read].title),
          "no guard depends on it, so walks ignore it, but GraphWalker would stop here");
    });
  });
}

bool ScriptAnalysis::may_fail() const {
  bool found =
      std::ranges::any_of(variables, [](const ScriptVariable& own) { return own.is_relevant && !own.is_set_at_start; });
  const auto inspect = [&](const Term& term) {
    if (term.op != Op::Multiply && term.op != Op::Remainder) return;
    found |= term.op == Op::Multiply || term.operands[1].kind != Kind::Number || term.operands[1].number == 0;
  };
  for (const auto& guard : guards) guard.second.term.for_each(inspect);
  for_each_assignment([&](const Script&, size_t target, const Term& value) {
    if (variables[target].is_relevant) value.for_each(inspect);
  });
  return found;
}

bool ScriptAnalysis::changes_state(const Element& element) const {
  return std::ranges::any_of(actions.at(&element), [&](const Script& script) {
    return std::ranges::any_of(script.assignments,
                               [&](const Assignment& own) { return variables[own.target].is_relevant; });
  });
}

}  // namespace vervet::graphwalker
