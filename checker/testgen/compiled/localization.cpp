// Each variable gets two flags. One says that it is ignored, and the other that its value is unknown at the moment.
// The model's own code computes every value that is known, so this file adds no second meaning to it.
#include "testgen/compiled/localization.hpp"

#include <algorithm>
#include <map>

#include "ir/builder.hpp"
#include "ir/marks.hpp"

namespace vervet::testgen {
namespace {

using ir::Nodes;
using ir::Op;
using ir::Variable;

VariableSet variables_read_by(const ir::Node& code) {
  VariableSet read;
  for_each_node(code, [&](const ir::Node& node) {
    if (node.op == Op::Read) read.insert(node.variable);
    if (node.function != nullptr) read.insert(node.function->reads.begin(), node.function->reads.end());
  });
  return read;
}

/// Whether the statement has only branches and assignments to whole scalar variables, so that it can be followed.
bool is_plain(const ir::Node& statement) {
  const auto are_plain = [](std::span<const ir::Node* const> parts) {
    return std::ranges::all_of(parts, [](const ir::Node* part) { return is_plain(*part); });
  };
  if (statement.has_effects) return false;
  if (statement.op == Op::Block) return are_plain(statement.args);
  if (statement.op == Op::If) return are_plain(std::span(statement.args).subspan(1));
  if (statement.op == Op::Let) return statement.variable->storage == Variable::Storage::Fixed;
  if (statement.op == Op::Assign) {
    return statement[0].op == Op::Read && statement[0].variable->storage == Variable::Storage::State &&
           statement[0].type->required()->is_scalar();
  }
  return statement.op == Op::Assert || statement.op == Op::Assume || statement.op == Op::Discard ||
         statement.op == Op::Mark;
}

class Localizer {
 public:
  explicit Localizer(ir::Model& model) : model_(model), build_(model), originals_(model.state) {
    for (const Variable* variable : originals_) {
      ignored_[variable] = add_flag("ignored " + variable->name);
      unknown_[variable] = add_flag("unknown " + variable->name);
    }
  }

  void run() {
    for (ir::Action& action : model_.actions) abstract(action, {});
    // A start follows every variable, since one may get its first value from another. It then forgets those ignored.
    is_in_start_ = true;
    Nodes forgetting;
    for (const Variable* variable : originals_)
      forgetting.push_back(build_.when(build_.read(ignored_.at(variable), {}), forget(variable)));
    for (ir::Action& start : model_.starts) abstract(start, forgetting);
    lay_out(model_);
  }

  const Variable* ignored_flag(const Variable* variable) const { return ignored_.at(variable); }

 private:
  const Variable* add_flag(std::string name) {
    return model_.state.emplace_back(
        build_.variable(std::move(name), build_.types().boolean(), {}, Variable::Storage::State));
  }

  const ir::Node* forget(const Variable* variable) {
    return build_.block({build_.assign(variable, build_.zero(variable->type, {})),
                         build_.assign(unknown_.at(variable), build_.boolean(true))});
  }
  ir::Function* function_of(const ir::Function& like, const ir::Node* body) {
    ir::Function* function = build_.function(like.name, like.span, like.parameters);
    define(*function, body);
    return function;
  }

  void abstract(ir::Action& action, const Nodes& epilogue) {
    const ir::Node& body = *action.effect->body;
    Nodes statements{is_plain(body) ? abstract(body) : havoc(body)};
    for (const ir::Function* hook : action.hooks) statements.push_back(havoc(*hook->body));
    statements.insert(statements.end(), epilogue.begin(), epilogue.end());
    action = {.effect = function_of(*action.effect, build_.block(std::move(statements))),
              .guard = may_be(true, *action.guard)};
  }

  const ir::Node* is_known(const ir::Node& expression) {
    Nodes conditions;
    for (const Variable* variable : variables_read_by(expression)) {
      if (const auto flag = unknown_.find(variable); flag != unknown_.end())
        conditions.push_back(build_.negation(build_.read(flag->second, {})));
    }
    return build_.test(Op::And, {}, std::move(conditions));
  }

  /// Whether the condition might have this value, in Kleene's logic of three values.
  const ir::Node* may_be(bool value, const ir::Node& condition) {
    if (condition.op == Op::Not) return may_be(!value, condition[0]);
    if (condition.op != Op::And && condition.op != Op::Or)
      return build_.test(Op::Or, {},
                         {build_.negation(is_known(condition)), value ? &condition : build_.negation(&condition)});
    Nodes parts;
    for (const ir::Node* part : condition.args) parts.push_back(may_be(value, *part));
    return build_.test((condition.op == Op::And) == value ? Op::And : Op::Or, {}, std::move(parts));
  }

  /// Stands for code that may or may not run: all that it might write is unknown, and all that it might mark is met.
  const ir::Node* havoc(const ir::Node& statement) {
    const ir::Function* code = function_of({}, &statement);
    Nodes statements;
    for (const Variable* variable : code->writes) statements.push_back(forget(variable));
    const ActionMarks marks = ir::marks_of({.effect = code});
    for (const auto& goals : {marks.always, marks.sometimes}) {
      for (const uint32_t goal : goals)
        statements.push_back(build_.make(Op::Mark, nullptr, {}, {build_.boolean(true)}, goal));
    }
    return build_.block(std::move(statements));
  }

  /// A number that leaves its variable's range becomes unknown, so that no imposed bound cuts a run.
  const ir::Node* abstract_assignment(const ir::Node& statement) {
    const Variable* target = statement[0].variable;
    Nodes conditions{is_known(statement[1])};
    if (!is_in_start_) conditions.push_back(build_.negation(build_.read(ignored_.at(target), {})));
    const ir::Node* value = statement.args[1];
    while (value->op == Op::Convert && (*value)[0].type->is(ir::Type::Kind::Integer)) value = value->args[0];
    if (value->type->is(ir::Type::Kind::Integer)) {
      const ir::Interval range = target->type->required()->values;
      conditions.push_back(build_.test(Op::GreaterEqual, {}, {value, build_.integer(range.low)}));
      conditions.push_back(build_.test(Op::LessEqual, {}, {value, build_.integer(range.high)}));
    }
    return build_.when(build_.test(Op::And, {}, std::move(conditions)),
                       build_.block({&statement, build_.assign(unknown_.at(target), build_.boolean(false))}),
                       forget(target));
  }

  void add_abstract_let(const ir::Node& let, Nodes& statements) {
    const Variable* unknown = build_.variable("unknown", build_.types().boolean(), {});
    statements.push_back(build_.binding(Op::Let, unknown, {}, {build_.negation(is_known(let[0]))}));
    const ir::Node* value =
        build_.make(Op::Choose, let[0].type, {}, {build_.read(unknown, {}), build_.zero(let[0].type, {}), &let[0]});
    statements.push_back(build_.binding(Op::Let, let.variable, {}, {value}));
    unknown_[let.variable] = unknown;
  }

  const ir::Node* abstract(const ir::Node& statement) {
    if (statement.op == Op::Assign) return abstract_assignment(statement);
    if (statement.op == Op::Discard) return &statement;
    if (statement.op == Op::Mark) {
      if (statement[0].is_literal()) return &statement;
      return build_.make(Op::Mark, nullptr, {}, {may_be(true, statement[0])}, statement.number);
    }
    if (statement.op == Op::If) {
      const ir::Node* unless_true = build_.when(may_be(true, statement[0]), havoc(statement), abstract(statement[2]));
      return build_.when(may_be(false, statement[0]), unless_true, abstract(statement[1]));
    }
    // Assertions and bounds are dropped, which only adds runs.
    Nodes statements;
    for (const ir::Node* part : statement.op == Op::Block ? statement.args : Nodes{}) {
      if (part->op == Op::Let) {
        add_abstract_let(*part, statements);
      } else {
        statements.push_back(abstract(*part));
      }
    }
    return build_.block(std::move(statements));
  }

  ir::Model& model_;
  ir::Builder build_;
  std::vector<Variable*> originals_;
  std::map<const Variable*, const Variable*> ignored_;
  std::map<const Variable*, const Variable*> unknown_;
  bool is_in_start_ = false;
};

}  // namespace

LocalizedSystem::LocalizedSystem(std::unique_ptr<ir::Model> model, const std::atomic<bool>& stop) {
  for (const auto* actions : {&model->starts, &model->actions}) {
    for (const ir::Action& action : *actions) {
      ActionVariables own{variables_read_by(*action.guard), action.effect->reads, action.effect->writes};
      for (VariableSet* set : {&own.read_by_guard, &own.read_by_effect, &own.written}) set->erase(model->control);
      variables_.push_back(std::move(own));
    }
  }
  const std::vector<Variable*> originals = model->state;
  Localizer localizer(*model);
  localizer.run();
  for (const Variable* variable : originals) {
    if (variable != model->control) ignored_flags_.emplace_back(variable, localizer.ignored_flag(variable));
  }
  system_ = codegen::compile(std::move(model), codegen::Optimise::WhenItPays, &stop);
}

void LocalizedSystem::follow(const VariableSet& followed, const std::vector<bool>& is_dead) {
  before_start_.assign(signature().words(), 0);
  for (const auto& [variable, flag] : ignored_flags_) {
    if (!followed.contains(variable)) set_bits(before_start_.data(), flag->offset, 1, 1);
  }
  dead_steps_.clear();
  for (size_t action = 0; action < is_dead.size(); ++action) {
    if (is_dead[action]) dead_steps_.push_back(signature().actions[action].steps);
  }
}

void LocalizedSystem::expand(StateBatch states, Range& steps, Successors& out) const {
  if (signature().starts.contains(steps.begin)) return system_->expand({before_start_.data(), 1}, steps, out);
  const auto dead = std::ranges::upper_bound(dead_steps_, steps.begin, {}, &Range::end);
  const Range skipped = dead != dead_steps_.end() ? *dead : Range{steps.end, steps.end};
  Range live{steps.begin, std::clamp(skipped.begin, steps.begin, steps.end)};
  system_->expand(states, live, out);
  steps.begin = live.empty() ? std::min(skipped.end, steps.end) : live.begin;
}

std::vector<uint32_t> LocalizedSystem::goals_marked(const Word* state, StepId step) const {
  return system_->goals_marked(signature().starts.contains(number_of(step)) ? before_start_.data() : state, step);
}

}  // namespace vervet::testgen
