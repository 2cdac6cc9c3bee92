#include "api/compiled_machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include "api/conversions.hpp"
#include "system/vacuity.hpp"

namespace vervet::api::detail {
namespace {

using Kind = ConditionNode::Kind;
using Op = Formula::Op;
using Scope = PredicateInfo::Scope;
/// A property has one formula for each argument list. A column holds the node at one place in each of those.
using Column = std::vector<const ConditionNode*>;

Column operand_of(const Column& column, size_t index) {
  Column operands;
  for (const ConditionNode* node : column) operands.push_back(node->operands[index].node.get());
  return operands;
}

bool is_uniform(const Column& column) {
  return std::ranges::all_of(
      column, [&](const ConditionNode* node) { return node->kind == column[0]->kind && node->op == column[0]->op; });
}

/// The triggers inside a condition with no temporal operator, each with the tests that come before it.
std::vector<Condition> triggers_of(const ConditionNode& node, bool positive) {
  if (node.op == Op::Not) return triggers_of(*node.operands[0].node, !positive);
  if (node.operands.empty()) return {};
  const Condition& left = node.operands[0];
  const bool is_implication = node.kind == Kind::Implies;
  std::vector<Condition> triggers = triggers_of(*left.node, positive != is_implication);
  if (is_implication && positive) triggers.insert(triggers.begin(), left);
  for (const Condition& inner : triggers_of(*node.operands[1].node, positive))
    triggers.push_back((node.op == Op::Or ? !left : left) && inner);
  return triggers;
}

class MachineCompiler {
 public:
  explicit MachineCompiler(const MachineSpec& machine) : machine_(machine) {}

  CompiledMachine run() && {
    signature_.state_bits = signature_.machine_bits = machine_.state->bits;
    signature_.requires_enabled_actions = true;
    for (const auto& start : machine_.starts) add_action(start, true);
    if (machine_.starts.empty()) {
      if (!machine_.default_start) throw Misuse("the state has no default value, so the machine needs a start");
      add_action(std::make_shared<ActionSpec>(ActionSpec{{"start", {}}, {}, nullptr, machine_.default_start}), true);
    }
    for (const auto& action : machine_.actions) add_action(action, false);
    for (const PropertySpec& property : machine_.properties) add_property(property);
    for (const FairnessSpec& fairness : machine_.fairness) add_fairness(fairness);
    return std::move(compiled_);
  }

 private:
  static void refuse_repeat(std::set<std::string>& names, const Name& name, const char* what) {
    if (!names.insert(name.text).second)
      throw Misuse(name.where, fmt::format("there is already {} '{}'", what, name.text));
  }

  void add_action(const std::shared_ptr<const ActionSpec>& action, bool is_start) {
    const Name& name = action->name;
    if (!is_start) refuse_repeat(action_names_, name, "an action");
    if (!action->kernel) throw Misuse(name.where, fmt::format("the action '{}' needs .does(effect)", name.text));
    signature_.add_action({.name = name.text,
                           .where = location_of(name.where),
                           .parameters = parameters_from(action->parameters),
                           .has_result = action->result != nullptr},
                          is_start);
    count_lists(name, {{.size = is_start ? signature_.starts.size() : signature_.steps.size()}});
    if (action->result != nullptr)
      signature_.result_words = std::max(signature_.result_words, words_for(action->result->bits));
    steps_of_[action.get()] = signature_.actions.back().steps;
    compiled_.actions.push_back(action);
  }

  StepRanges resolve(const Steps& pattern, const std::source_location& where) const {
    StepRanges chosen;
    for (const auto& [action, list] : pattern.choices) {
      if (action && !steps_of_.contains(action.get())) {
        throw Misuse(where, fmt::format("the action '{}' belongs to another machine", action->name.text));
      }
      const Range steps = action ? steps_of_.at(action.get()) : signature_.steps;
      chosen.push_back(list ? Range{steps.begin + *list, steps.begin + *list + 1} : steps);
    }
    merge_ranges(chosen);
    return chosen;
  }

  void add_fairness(const FairnessSpec& fairness) {
    bool is_first = true;
    for (const Range range : resolve(fairness.steps, fairness.where)) {
      for (uint32_t step = range.begin; step < range.end; ++step) {
        if (std::exchange(is_first, false) || fairness.for_each)
          signature_.fairness.push_back({.strong = fairness.strong});
        signature_.fairness.back().steps.push_back(StepId{step});
      }
    }
  }

  void add_property(const PropertySpec& spec) {
    constexpr std::array kinds{PropertyKind::Invariant, PropertyKind::Step,    PropertyKind::Reachable,
                               PropertyKind::Ltl,       PropertyKind::Ctl,     PropertyKind::Final,
                               PropertyKind::Initially, PropertyKind::Disabled};
    refuse_repeat(property_names_, spec.name, "a property");
    property_ = &spec;
    atoms_.clear();
    PropertyInfo property{
        .heading = {spec.name.text, {}, kinds[static_cast<size_t>(spec.claim)], location_of(spec.name.where)},
        .parameters = parameters_from(spec.parameters),
        .instances = static_cast<uint32_t>(spec.instances.size())};
    if (spec.expect_vacuous) property.heading.expected = vervet::Result::Vacuous;
    property.steps = resolve(spec.on, spec.name.where);
    if (spec.claim == Claim::Disabled) excuse_actions_within(property.steps);
    Column column;
    for (const Condition& instance : spec.instances) column.push_back(keep(instance));
    if (spec.claim == Claim::Step) {
      property.formula = atom({keep(implies(taken(spec.on), spec.instances[0]))});
    } else {
      property.formula = formula(column);
    }
    if (spec.claim != Claim::Final) {
      const auto in_atom = [this](const Formula& atom, Polarity polarity) {
        return triggers_in(atom, polarity != Polarity::Negative);
      };
      property.triggers = find_triggers(property.formula, property.heading.kind, {in_atom});
    }
    if (spec.claim == Claim::Step) property.triggers[0].text = describe(spec.on);
    signature_.properties.push_back(std::move(property));
  }

  void excuse_actions_within(const StepRanges& disabled) {
    for (ActionInfo& action : signature_.actions) {
      const auto covers = [&](Range steps) {
        return steps.begin <= action.steps.begin && action.steps.end <= steps.end;
      };
      if (std::ranges::any_of(disabled, covers)) action.excuse = Excuse::ExpectedDisabled;
    }
  }

  /// Keeps the condition alive for as long as the compiled machine, whose clauses point into it.
  const ConditionNode* keep(const Condition& condition) {
    return compiled_.conditions.emplace_back(condition).node.get();
  }

  /// Where argument lists give conditions of different shapes, only as many triggers count as all of them have.
  std::vector<Formula> triggers_in(const Formula& whole, bool positive) {
    std::vector<std::vector<Condition>> of_instances;
    for (const Clause& instance : compiled_.predicates[number_of(whole.predicate)].instances)
      of_instances.push_back(triggers_of(*instance.node, positive));
    std::vector<Formula> triggers;
    for (size_t i = 0; i < std::ranges::min(of_instances, {}, &std::vector<Condition>::size).size(); ++i) {
      Column column;
      for (const std::vector<Condition>& own : of_instances) column.push_back(keep(own[i]));
      triggers.push_back(atom(column));
    }
    return triggers;
  }

  Formula formula(const Column& column) {
    if (std::ranges::none_of(column, &ConditionNode::is_temporal)) return atom(column);
    if (!is_uniform(column)) {
      throw Misuse(
          property_->name.where,
          fmt::format("'{}' must have the same temporal operators for all its arguments", property_->name.text));
    }
    const ConditionNode& top = *column[0];
    Formula result{.op = top.op};
    for (size_t i = 0; i < top.operands.size(); ++i) result.operands.push_back(formula(operand_of(column, i)));
    if (top.kind == Kind::Implies) result = Formula::implies(result.operands[0], result.operands[1]);
    if (top.kind == Kind::LeadsTo) result = Formula::leads_to(result.operands[0], result.operands[1]);
    result.text = text_of(column);
    return result;
  }

  /// As in "waiting(0) … waiting(2)".
  static std::string text_of(const Column& column) {
    return column[0]->text == column.back()->text ? column[0]->text : column[0]->text + " … " + column.back()->text;
  }

  Formula atom(const Column& column) {
    const auto [entry, is_new] = atoms_.try_emplace(column, static_cast<PredicateId>(signature_.predicates.size()));
    if (is_new) {
      Scope scope = std::ranges::any_of(column, &ConditionNode::has_taken) ? Scope::StateAction : Scope::State;
      if (property_->claim == Claim::Step) scope = Scope::Transition;
      signature_.predicates.push_back({scope, static_cast<uint32_t>(column.size())});
      CompiledPredicate predicate{.where = location_of(property_->name.where)};
      for (const ConditionNode* node : column) predicate.instances.push_back(clause(*node));
      compiled_.predicates.push_back(std::move(predicate));
    }
    return {.op = Op::Atom, .predicate = entry->second, .text = text_of(column)};
  }

  Clause clause(const ConditionNode& node) const {
    if (node.kind == Kind::Test && node.state != machine_.state) {
      throw Misuse(property_->name.where, fmt::format("the predicate '{}' is about another type of state", node.text));
    }
    Clause result{&node, resolve(node.steps, property_->name.where)};
    for (const Condition& operand : node.operands) result.operands.push_back(clause(*operand.node));
    return result;
  }

  const MachineSpec& machine_;
  CompiledMachine compiled_;
  ModelSignature& signature_ = compiled_.signature;
  std::map<const ActionSpec*, Range> steps_of_;
  std::set<std::string> action_names_;
  std::set<std::string> property_names_;
  /// The property that is being compiled, and the predicates made for it so far.
  const PropertySpec* property_ = nullptr;
  std::map<Column, PredicateId> atoms_;
};

}  // namespace

CompiledMachine compile(const MachineSpec& machine) { return MachineCompiler(machine).run(); }

}  // namespace vervet::api::detail
