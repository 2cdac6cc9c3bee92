// Patterns that pick steps, and formulas over named predicates. They read as they do in a .vet file.
#pragma once

#include <functional>
#include <memory>
#include <vervet/report.hpp>

namespace vervet::api {

namespace detail {

struct ActionSpec;
struct Type;
struct ConditionNode;

/// What a predicate is evaluated on. Only a step property gets more than `state`.
struct PredicateInput {
  const void* state = nullptr;
  const void* after = nullptr;
  const void* result = nullptr;
  uint32_t list = 0;
};
using TestFunction = std::function<bool(const PredicateInput&)>;

}  // namespace detail

/// Some of a machine's steps: an action, an action with its arguments, or several joined by `||`.
struct Steps {
  struct Choice {
    /// Null stands for any action.
    std::shared_ptr<const detail::ActionSpec> action;
    std::optional<uint32_t> list;
  };
  std::vector<Choice> choices;
};

Steps operator||(Steps left, const Steps& right);
Steps any_action();

/// A named predicate, or a formula of them.
struct Condition {
  explicit Condition(std::shared_ptr<const detail::ConditionNode> root) : node(std::move(root)) {}

  std::shared_ptr<const detail::ConditionNode> node;
};

namespace detail {
Condition named_test(std::string text, const Type& state, TestFunction test);
}

/// Whether the step that leaves the state is one of these. Only LTL can ask this.
Condition taken(const Steps& steps);
Condition enabled(const Steps& steps);

Condition operator!(const Condition& operand);
Condition operator&&(const Condition& left, const Condition& right);
Condition operator||(const Condition& left, const Condition& right);
/// A property that holds is vacuous if one of its triggers never happens.
Condition implies(const Condition& trigger, const Condition& outcome);

Condition always(const Condition& operand);
Condition eventually(const Condition& operand);
Condition next(const Condition& operand);
Condition until(const Condition& meanwhile, const Condition& goal);
Condition unless(const Condition& meanwhile, const Condition& goal);
Condition leads_to(const Condition& trigger, const Condition& outcome);

Condition AG(const Condition& operand);
Condition AF(const Condition& operand);
Condition AX(const Condition& operand);
Condition EG(const Condition& operand);
Condition EF(const Condition& operand);
Condition EX(const Condition& operand);
Condition AU(const Condition& meanwhile, const Condition& goal);
Condition EU(const Condition& meanwhile, const Condition& goal);

}  // namespace vervet::api
