#include "ir/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "ir/analysis/may_fail.hpp"
#include "ir/limits.hpp"
#include "ir/rewrite.hpp"
#include "support/text.hpp"

namespace vervet::ir {
namespace {

bool is_empty_block(const Node& statement) {
  return statement.op == Op::Block &&
         std::ranges::all_of(statement.args, [](const Node* part) { return is_empty_block(*part); });
}

/// The condition, if the statement only waits for one that has no effects.
const Node* awaited_by(const Node& statement) {
  const bool waits = statement.op == Op::If && is_empty_block(statement[1]) && statement[2].op == Op::Discard;
  return waits && !statement[0].has_effects ? statement.args[0] : nullptr;
}

/// The call with which some code starts, if nothing before it can be an error or have an effect.
const Node* leading_call(const Node& code) {
  if (code.op == Op::Call) return &code;
  if (code.op == Op::Assign) return code[0].has_effects || may_fail(code[0]) ? nullptr : leading_call(code[1]);
  constexpr std::array starts_with_its_first{Op::Let, Op::Return, Op::If, Op::Convert, Op::Field, Op::Not};
  const bool descends = is_comparison(code.op) || std::ranges::count(starts_with_its_first, code.op) > 0;
  return descends && !code.args.empty() ? leading_call(code[0]) : nullptr;
}

/// Moves the conditions that a statement waits for, before it does anything else, to `conditions`. Returns the rest.
const Node* take_leading_waits(Builder& build, const Node& statement, Nodes& conditions) {
  if (const Node* condition = awaited_by(statement)) {
    conditions.push_back(condition);
    return build.block({});
  }
  const Node* call = leading_call(statement);
  if (call != nullptr && call->function->may_discard && std::ranges::none_of(call->args, &Node::has_effects)) {
    // Other code may call the function too, so it keeps its own test.
    Nodes inside;
    take_leading_waits(build, *call->function->body, inside);
    const Function& callee = *call->function;
    // The condition is shared and not copied, so that a mutation of it changes both tests.
    for (const Node* condition : inside) {
      conditions.push_back(
          callee.parameters.empty()
              ? condition
              : build.call(build.returning(callee.name, condition, callee.parameters), {}, call->args));
    }
  }
  if (statement.op != Op::Block) return &statement;
  Node rest = statement;
  for (const Node*& part : rest.args) {
    part = take_leading_waits(build, *part, conditions);
    if (!is_empty_block(*part)) break;
  }
  return rest.args == statement.args ? &statement : build.add(std::move(rest));
}

/// Bounds the product of the picks that one run of some code can make.
class OutcomeCounter {
 public:
  uint64_t count(const Node& node) {
    if (node.op == Op::Completes) return 1;
    if (node.op == Op::If || node.op == Op::Choose)
      return saturating_multiply(count(node[0]), std::max(count(node[1]), count(node[2])));
    const bool repeats = is_loop(node.op) || node.op == Op::Tabulate;
    uint64_t once = node.op == Op::Call ? count(*node.function) : 1;
    if (node.op == Op::Pick && node.type->is_unbounded()) {
      is_open_ended_ = true;
    } else if (node.op == Op::Pick) {
      once = node.type->count;
    }
    uint64_t each_round = 1;
    for (size_t i = 0; i < node.args.size(); ++i) {
      uint64_t& product = repeats && (node.op == Op::While || i + 1 == node.args.size()) ? each_round : once;
      product = saturating_multiply(product, count(node[i]));
    }
    if (each_round == 1) return once;
    const std::optional<uint64_t> rounds = most_rounds(node);
    is_open_ended_ |= !rounds;
    for (uint64_t round = 0; round < rounds.value_or(1) && once != UINT64_MAX; ++round)
      once = saturating_multiply(once, each_round);
    return once;
  }

  /// Whether some pick has no bound on its values, or some loop that picks none on its rounds. Those count for one.
  bool is_open_ended() const { return is_open_ended_; }

 private:
  uint64_t count(const Function& function) {
    if (!function.picks) return 1;
    if (!of_functions_.contains(&function)) of_functions_[&function] = count(*function.body);
    return of_functions_[&function];
  }

  static std::optional<uint64_t> most_rounds(const Node& loop) {
    if (loop.op == Op::While) return std::nullopt;
    if (loop.op == Op::ForEach) return loop[0].type->most_elements();
    if (loop.op != Op::ForRange) return loop.variable->type->count;
    const uint64_t span = bounds_of(loop[0]).hull(bounds_of(loop[1])).span();
    return span < limits::argument_lists ? std::optional(span + 1) : std::nullopt;
  }

  std::map<const Function*, uint64_t> of_functions_;
  bool is_open_ended_ = false;
};

uint64_t most_outcomes(const Function& effect) {
  OutcomeCounter counter;
  const uint64_t outcomes = counter.count(*effect.body);
  if (outcomes > limits::argument_lists) {
    throw InputError(effect.span,
                     fmt::format("a step of '{}' may have more outcomes than the limit of {}", effect.name,
                                 with_commas(limits::argument_lists)),
                     "choose from smaller domains, or in several steps");
  }
  return counter.is_open_ended() ? std::max(outcomes, limits::open_ended_outcomes) : outcomes;
}

const Node* step_argument(Builder& build, size_t number, const Variable* parameter) {
  return build.add({.op = Op::Argument,
                    .type = parameter->type,
                    .span = parameter->span,
                    .number = static_cast<int64_t>(number),
                    .variable = parameter});
}

/// An expression over an action's parameters, for the step that is being asked about.
const Node* for_the_step(Builder& build, const Action& action, size_t number, const Node& expression) {
  Nodes arguments;
  for (const Variable* parameter : action.effect->parameters)
    arguments.push_back(step_argument(build, number, parameter));
  return substitute(build.model(), expression, action.effect->parameters, arguments);
}

const Node* completes(Builder& build, const Function& effect, Nodes arguments, const Span& span) {
  const Variable* own = choice_of(effect);
  const Variable* choice = own != nullptr ? build.variable(own->name, own->type, span) : nullptr;
  if (choice != nullptr) arguments.push_back(build.read(choice, span));
  return build.add({.op = Op::Completes,
                    .type = build.types().boolean(),
                    .span = span,
                    .args = {build.call(&effect, span, std::move(arguments))},
                    .variable = choice});
}

}  // namespace

const Node* wait_for(Builder& build, const Node* condition) {
  return build.when(condition, build.block({}), build.statement(Op::Discard, {}));
}

Action with_choices(Builder& build, Action action) {
  const Function& written = *action.effect;
  if (!written.may_discard) return action;
  Nodes conditions{action.guard};
  const Node* body = take_leading_waits(build, *written.body, conditions);
  if (conditions.size() > 1) action.guard = build.test(Op::And, {}, std::move(conditions));
  Function* effect = build.function(written.name, written.span, written.parameters);
  effect->result = written.result;
  if (written.picks && choice_of(written) == nullptr) {
    const auto last = static_cast<int64_t>(most_outcomes(written) - 1);
    Variable* choice = build.variable("choice", build.types().range({0, last}), written.span);
    choice->is_choice = true;
    effect->parameters.push_back(choice);
  }
  define(*effect, body);
  action.effect = effect;
  return action;
}

const Variable* choice_of(const Function& effect) {
  return !effect.parameters.empty() && effect.parameters.back()->is_choice ? effect.parameters.back() : nullptr;
}

uint64_t count_outcomes(const Function& effect) {
  const Variable* choice = choice_of(effect);
  return choice != nullptr ? choice->type->count : 1;
}

const Node* argument_of(Builder& build, const Action& action, size_t number, size_t parameter) {
  const Node* member = action.member(parameter);
  if (member == nullptr) return step_argument(build, number, action.effect->parameters[parameter]);
  return build.make(Op::Old, member->type, action.effect->parameters[parameter]->span,
                    {for_the_step(build, action, number, *member)});
}

std::vector<const Function*> member_functions(Builder& build, size_t number) {
  const Action& action = build.model().actions[number];
  Function* check = build.function("names members", action.effect->span);
  check->result = build.types().boolean();
  define(*check, build.block({wait_for(build, for_the_step(build, action, number, *action.names_members)),
                              build.statement(Op::Return, {}, {build.boolean(true)})}));
  std::vector<const Function*> functions{check};
  for (const Node* member : action.members) {
    if (member != nullptr) functions.push_back(build.returning("member", for_the_step(build, action, number, *member)));
  }
  return functions;
}

const Node* is_enabled(Builder& build, const Action& action, const Nodes& wanted, const std::vector<Nodes>& excepted,
                       const Span& span) {
  std::vector<const Variable*> parameters = action.effect->parameters;
  if (choice_of(*action.effect) != nullptr) parameters.pop_back();
  Nodes arguments;
  Nodes conditions;
  std::vector<const Variable*> searched;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Type* type = parameters[i]->type;
    const Node* value = i < wanted.size() && action.member(i) == nullptr ? wanted[i] : nullptr;
    if (value != nullptr && value->type->is(Type::Kind::Integer) && type->is(Type::Kind::Integer) &&
        value->type != type) {
      conditions.push_back(build.test(Op::GreaterEqual, span, {value, build.integer(type->values.low, span)}));
      conditions.push_back(build.test(Op::LessEqual, span, {value, build.integer(type->values.high, span)}));
      arguments.push_back(build.convert(value, type));
    } else if (value != nullptr && value->type == type) {
      arguments.push_back(value);
    } else {
      searched.push_back(build.variable(parameters[i]->name, type, span));
      arguments.push_back(build.read(searched.back(), span));
      if (value != nullptr) conditions.push_back(build.equality(Op::Equal, span, arguments.back(), value));
    }
  }
  const auto applied = [&](const Node* expression) {
    return build.call(build.returning(action.effect->name, expression, parameters), span, arguments);
  };
  const auto is_argument = [&](size_t i, const Node* value) {
    return build.equality(Op::Equal, span, action.member(i) != nullptr ? applied(action.member(i)) : arguments[i],
                          value);
  };
  if (action.names_members != nullptr) conditions.push_back(applied(action.names_members));
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i] != nullptr && action.member(i) != nullptr) conditions.push_back(is_argument(i, wanted[i]));
  }
  for (const Nodes& values : excepted) {
    Nodes equal;
    for (size_t i = 0; i < values.size(); ++i) {
      if (values[i] != nullptr) equal.push_back(is_argument(i, values[i]));
    }
    conditions.push_back(build.test(Op::Not, span, {build.test(Op::And, span, std::move(equal))}));
  }
  conditions.push_back(applied(action.guard));
  if (action.effect->may_discard) conditions.push_back(completes(build, *action.effect, arguments, span));
  const Node* search = build.statement(Op::Yield, span, {build.test(Op::And, span, std::move(conditions))});
  for (const Variable* unknown : searched) search = build.binding(Op::ForType, unknown, span, {search});
  return build.test(Op::Any, span, {search});
}

}  // namespace vervet::ir
