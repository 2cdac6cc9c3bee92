// `fair` lines and `expect disabled`, whose patterns are matched against the steps of the signature where that can be
// done without a state.
#include <algorithm>

#include "frontend/vet/lower/lower.hpp"
#include "ir/analysis/may_fail.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

std::vector<ir::Fairness::Argument> constant_arguments(const Pattern& pattern,
                                                       const std::vector<Pattern::Argument>& arguments) {
  std::vector<ir::Fairness::Argument> constants;
  for (const auto [equals, binds] : arguments) {
    ir::Fairness::Argument& constant = constants.emplace_back();
    const Variable* name = equals != nullptr ? equals->variable : binds;
    if (name != nullptr) {
      const auto& names = pattern.bound_names;
      constant.bound_name = static_cast<size_t>(std::ranges::find(names, name) - names.begin());
    } else if (equals != nullptr) {
      constant.constant = equals->literal;
    }
  }
  return constants;
}

/// What tells the constraints of one line apart: the values of its names.
const Node* values_of_names(ir::Builder& build, const Pattern& pattern) {
  if (pattern.bound_names.empty()) return build.boolean(true);
  std::vector<std::string> names;
  std::vector<const Type*> types;
  Nodes values;
  for (const Variable* name : pattern.bound_names) {
    names.push_back(name->name);
    types.push_back(name->type);
    values.push_back(build.read(name, name->span));
  }
  const Type* record = build.types().new_record("names", std::move(names), std::move(types));
  return build.make(Op::Make, record, pattern.span, std::move(values));
}

PredicateId evaluation_of(Lowering& lowering, const Pattern& pattern, const Node* condition) {
  ir::Builder& build = lowering.build();
  const Node* yes = build.statement(Op::Yield, condition->span, {build.boolean(true)});
  const Node* matches = lowering.for_each_match(pattern, build.when(condition, yes));
  return build.atom(build.test(Op::All, condition->span, {matches}), {}, PredicateInfo::Scope::StateAction).predicate;
}

}  // namespace

std::vector<ir::Fairness::Alternative> constant_alternatives(const Pattern& pattern) {
  std::vector<ir::Fairness::Alternative> alternatives;
  for (const Pattern::Alternative& alternative : pattern.alternatives) {
    alternatives.push_back({alternative.action, constant_arguments(pattern, alternative.arguments)});
    for (const auto& arguments : alternative.excepted)
      alternatives.back().excepted.push_back(constant_arguments(pattern, arguments));
  }
  return alternatives;
}

ir::Fairness lower_fairness(Lowering& lowering, const Program::Fairness& line) {
  ir::Builder& build = lowering.build();
  const Pattern& pattern = line.pattern;
  ir::Fairness fairness{line.strong, constant_alternatives(pattern)};
  const auto names_a_member = [&](const ir::Fairness::Alternative& alternative) {
    return alternative.names_a_member_of(build.model().actions[alternative.action]);
  };
  if (line.condition == nullptr && std::ranges::none_of(fairness.alternatives, names_a_member)) {
    if (count_argument_lists(pattern.bound_names) <= ir::limits::separate_instances) return fairness;
    throw InputError(pattern.span, "this gives more fairness constraints than the limit of " +
                                       with_commas(ir::limits::separate_instances));
  }
  const Node* values = values_of_names(build, pattern);
  const Node* answer = build.statement(Op::Return, pattern.span, {values});
  if (line.condition != nullptr) {
    const Node* condition = lowering.lower(*line.condition);
    answer = build.when(condition, answer);
    if (may_fail(*condition)) fairness.condition = evaluation_of(lowering, pattern, condition);
  }
  for (const Pattern::Alternative& alternative : pattern.alternatives) {
    ir::Function* matcher = build.function("fair", pattern.span);
    matcher->result = values->type;
    define(*matcher, build.statement(Op::Block, pattern.span,
                                     {lowering.for_each_match({.alternatives = {alternative}}, answer),
                                      build.statement(Op::Discard, pattern.span)}));
    fairness.matchers.push_back(matcher);
  }
  return fairness;
}

}  // namespace vervet::vet
