#include "frontend/graphwalker/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

using ir::Op;
using Kind = Term::Kind;

constexpr std::string_view global_prefix = "global.";

/// GraphWalker runs all of a script that mentions a global in the global scope.
bool is_global(const std::string& script) { return script.find(global_prefix) != std::string::npos; }

/// Runs a parser, and blames its errors on the script.
template <class Parse>
auto parse_for(const Script& script, const Parse& parse) {
  try {
    return parse();
  } catch (const InputError& error) {
    script.refuse(error.what());
  }
}

std::string_view to_string(Sort sort) {
  return sort == Sort::Boolean ? "a boolean" : sort == Sort::Number ? "a number" : "a string";
}

}  // namespace

void Script::refuse(const std::string& why) const {
  throw InputError(owner != nullptr ? owner->span.location() : Location{}, fmt::format("in {}: {}", description, why),
                   "scripts may use booleans, integers, string constants, comparisons, logic, + - * % and assignments");
}

Program::Program(Drawing& drawing, const ir::LoadOptions& request) : drawing_(drawing) {
  ErrorLog errors;
  for (const DrawnModel& model : drawing.models) read_actions(model, "model", errors);
  for (const Vertex& vertex : drawing.vertices) read_actions(vertex, "vertex", errors);
  for (const DrawnEdge& edge : drawing.edges) {
    read_actions(edge, "edge", errors);
    errors.attempt([&] { read_guard(edge); });
  }
  errors.throw_if_failed();
  give_titles();
  read_view(request.view);
  infer_sorts();
  find_what_matters();
  for_each_assignment([&](const Script& script, size_t target, const Term& value) {
    if (variables[target].matters) errors.attempt([&] { check(value, script, false); });
  });
  for (const DrawnEdge& edge : drawing.edges) {
    const auto guard = guards.find(&edge);
    if (guard != guards.end()) errors.attempt([&] { check(guard->second.terms[0], guard->second, true); });
  }
  for (const auto& part : view) errors.attempt([&] { check(part.second.terms[0], part.second, false); });
  errors.throw_if_failed();
  find_what_is_set();
  drawing.may_fail = may_fail();
  choose_ranges(request);
}

void Program::read_actions(const Element& element, std::string_view kind, ErrorLog& errors) {
  elements_.push_back(&element);
  std::vector<Script>& scripts = actions[&element];
  for (const std::string& text : element.actions) {
    errors.attempt([&] {
      Script script{&element, fmt::format("the action `{}` of the {} {}", shorten(text, 200), kind, element.title)};
      for (Assignment& assignment : parse_for(script, [&] { return parse_actions(text); })) {
        resolve(assignment.value, script, is_global(text));
        script.targets.push_back(variable_for(assignment.name, script, is_global(text)));
        script.terms.push_back(std::move(assignment.value));
      }
      scripts.push_back(std::move(script));
    });
  }
}

void Program::read_guard(const DrawnEdge& edge) {
  // A start edge is taken without a look at its guard.
  if (edge.guard.empty() || !edge.source) return;
  Script script{&edge, fmt::format("the guard `{}` of the edge {}", shorten(edge.guard, 200), edge.title)};
  script.terms = parse_for(script, [&] { return parse_guard(edge.guard); });
  if (script.terms.empty()) return;
  resolve(script.terms[0], script, is_global(edge.guard));
  guards.emplace(&edge, std::move(script));
}

void Program::read_view(const std::string& text) {
  const Script whole{nullptr, "--view"};
  for (auto& [name, term] : parse_for(whole, [&] { return parse_view(text); })) {
    resolve(term, whole, false);
    view.emplace_back(name, whole).second.terms.push_back(std::move(term));
  }
}

size_t Program::variable_for(std::string name, const Script& script, bool is_global) {
  if (script.owner == nullptr) {
    std::vector<std::string> titles;
    for (const ScriptVariable& variable : variables) titles.push_back(variable.title);
    const auto found = std::ranges::find(titles, name);
    if (found != titles.end()) return static_cast<size_t>(found - titles.begin());
    titles.emplace(titles.begin(), place_name);
    throw InputError(fmt::format("in --view: unknown name '{}'", name), "the names are " + in_words(titles));
  }
  if (name.starts_with(global_prefix)) name.erase(0, global_prefix.size());
  if (name.find('.') != std::string::npos) script.refuse(fmt::format("objects, as in {}, are not supported", name));
  const auto model = is_global ? std::nullopt : std::optional(script.owner->model);
  const auto [entry, is_new] = indices_.emplace(std::pair(model, name), variables.size());
  if (is_new) variables.push_back({name, model});
  return entry->second;
}

void Program::resolve(Term& term, const Script& script, bool is_global) {
  if (term.kind == Kind::String) strings.insert(term.text);
  if (term.kind == Kind::Name) {
    const bool is_place = script.owner == nullptr && term.text == place_name;
    term.number = is_place ? place_index : static_cast<int64_t>(variable_for(term.text, script, is_global));
  }
  for (Term& operand : term.operands) resolve(operand, script, is_global);
}

void Program::give_titles() {
  std::map<std::string, int> uses{{std::string(place_name), 1}};
  for (const ScriptVariable& variable : variables) uses[variable.name] += variable.model ? 1 : 0;
  for (ScriptVariable& variable : variables) {
    const std::string scope =
        !variable.model ? std::string(global_prefix) : drawing_.models[*variable.model].title + ".";
    variable.title = (variable.model && uses[variable.name] == 1 ? "" : scope) + variable.name;
  }
}

Sort Program::sort_of(const Term& term) const {
  switch (term.kind) {
    case Kind::Boolean: return Sort::Boolean;
    case Kind::Number: return Sort::Number;
    case Kind::String: return Sort::String;
    case Kind::Name:
      return term.number == place_index ? Sort::String : variables[static_cast<size_t>(term.number)].sort;
    case Kind::Operation: break;
  }
  if (term.op == Op::Choose) return std::max(sort_of(term.operands[1]), sort_of(term.operands[2]));
  return ir::is_arithmetic(term.op) ? Sort::Number : Sort::Boolean;
}

void Program::infer_sorts() {
  // What `n++` or `b = !b` gives is no evidence that the variable is ever set.
  for (bool has_learnt = true; std::exchange(has_learnt, false);) {
    for_each_assignment([&](const Script&, size_t target, const Term& value) {
      bool is_known = variables[target].sort == Sort::Unknown;
      value.for_each_variable([&](size_t read) { is_known &= variables[read].sort != Sort::Unknown; });
      if (is_known) variables[target].sort = sort_of(value);
      has_learnt |= is_known;
    });
  }
}

void Program::find_what_matters() {
  bool has_grown = false;
  const auto note = [&](size_t variable) { has_grown |= !std::exchange(variables[variable].matters, true); };
  for (const auto& guard : guards) guard.second.terms[0].for_each_variable(note);
  for (const auto& part : view) part.second.terms[0].for_each_variable(note);
  while (std::exchange(has_grown, false)) {
    for_each_assignment([&](const Script&, size_t target, const Term& value) {
      if (variables[target].matters) value.for_each_variable(note);
    });
  }
  for_each_assignment([&](const Script& script, size_t target, const Term& value) {
    const ScriptVariable& variable = variables[target];
    const Sort sort = sort_of(value);
    if (!variable.matters || variable.sort == Sort::Unknown || sort == Sort::Unknown || sort == variable.sort) return;
    check(value, script, false);
    script.refuse(
        fmt::format("{} is {} here, and {} elsewhere", variable.title, to_string(sort), to_string(variable.sort)));
  });
}

void Program::check(const Term& term, const Script& script, bool is_condition) const {
  if (term.kind == Kind::Name && sort_of(term) == Sort::Unknown) {
    const ScriptVariable& variable = variables[static_cast<size_t>(term.number)];
    const bool is_stray = !variable.model && !term.text.starts_with(global_prefix);
    throw InputError(script.owner != nullptr ? script.owner->span.location() : Location{},
                     fmt::format("in {}: no action ever sets {}", script.description, variable.title),
                     is_stray
                         ? "a script that mentions 'global.' sees only global variables"
                         : "give it a first value in its model's actions; what test code sets cannot be planned for");
  }
  const bool is_logic = term.op == Op::And || term.op == Op::Or;
  for (size_t i = 0; i < term.operands.size(); ++i) {
    check(term.operands[i], script,
          term.op == Op::Not || (is_logic && is_condition) || (term.op == Op::Choose && i == 0));
  }
  if (term.operands.size() < 2) return;
  const Sort left = sort_of(term.operands[term.operands.size() - 2]);
  const Sort right = sort_of(term.operands.back());
  const bool has_string = left == Sort::String || right == Sort::String;
  if (is_logic) {
    if (!is_condition && (left != Sort::Boolean || right != Sort::Boolean))
      script.refuse("&& and || give a value only for booleans");
  } else if (term.op == Op::Choose || term.op == Op::Equal || term.op == Op::NotEqual) {
    if (left != right && (has_string || term.op == Op::Choose))
      script.refuse(fmt::format("it mixes {} and {}", to_string(left), to_string(right)));
  } else if (has_string) {
    script.refuse("strings can only be assigned, and compared with == and !=");
  }
}

void Program::find_what_is_set() {
  std::vector<const Element*> opening(elements_.begin(), elements_.begin() + std::ssize(drawing_.models));
  if (drawing_.start_edge) opening.push_back(&drawing_.edges[*drawing_.start_edge]);
  opening.push_back(
      &drawing_.vertices[drawing_.start_edge ? drawing_.edges[*drawing_.start_edge].target : *drawing_.start_vertex]);
  std::set<size_t> read_too_soon;
  for (const Element* element : opening) {
    for (const Script& script : actions.at(element)) {
      for (size_t i = 0; i < script.terms.size(); ++i) {
        script.terms[i].for_each_variable([&](size_t read) {
          if (!variables[read].is_set_at_start) read_too_soon.insert(read);
        });
        variables[script.targets[i]].is_set_at_start = !read_too_soon.contains(script.targets[i]);
      }
    }
  }
  std::set<size_t> warned;
  for_each_assignment([&](const Script& script, size_t, const Term& value) {
    value.for_each_variable([&](size_t read) {
      if (variables[read].sort != Sort::Unknown || !warned.insert(read).second) return;
      drawing_.warnings.emplace_back(
          script.owner->span.location(),
          fmt::format("in {}: no action ever sets {}", script.description, variables[read].title),
          "no guard depends on it, so walks ignore it, but GraphWalker would stop here");
    });
  });
}

bool Program::may_fail() const {
  bool found =
      std::ranges::any_of(variables, [](const ScriptVariable& own) { return own.matters && !own.is_set_at_start; });
  const auto inspect = [&](const Term& term) {
    if (term.op != Op::Multiply && term.op != Op::Remainder) return;
    found |= term.op == Op::Multiply || term.operands[1].kind != Kind::Number || term.operands[1].number == 0;
  };
  for (const auto& guard : guards) guard.second.terms[0].for_each(inspect);
  for_each_assignment([&](const Script&, size_t target, const Term& value) {
    if (variables[target].matters) value.for_each(inspect);
  });
  return found;
}

bool Program::changes_state(const Element& element) const {
  return std::ranges::any_of(actions.at(&element), [&](const Script& script) {
    return std::ranges::any_of(script.targets, [&](size_t target) { return variables[target].matters; });
  });
}

}  // namespace vervet::graphwalker
