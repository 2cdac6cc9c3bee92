#include "ir/refinement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/choices.hpp"
#include "ir/meaning.hpp"
#include "ir/signature.hpp"
#include "support/text.hpp"

namespace vervet::ir {
namespace {

/// Each value of the names in such a line is checked by itself, whether or not it occurs.
constexpr uint64_t most_bits_in_fair_names = 12;

void require_same_form(const Action& ours, const Action& theirs, const std::string& path) {
  const Function& action = *ours.effect;
  const auto refuse = [&](const std::string& how) {
    throw InputError(
        action.span, fmt::format("'{}' must be the action of that name in {}, but {}", action.name, path, how),
        fmt::format("see {}, and make them agree or rename one", to_string(theirs.effect->span.location())));
  };
  const std::vector<const Type*> from = argument_types(ours);
  const std::vector<const Type*> to = argument_types(theirs);
  if (from.size() != to.size()) refuse("that takes " + counted(to.size(), "argument"));
  const std::vector<size_t> sources = match_arguments(ours, theirs);
  for (size_t i = 0; i < to.size(); ++i) {
    if (!may_mean_the_same(*from[sources[i]], *to[i]))
      refuse(fmt::format("there '{}' has the type {}", theirs.effect->parameters[i]->name, to_string(*to[i])));
  }
  const Type* result = theirs.effect->result;
  if (result == nullptr && action.result != nullptr) refuse("that has no result");
  if (result != nullptr && (action.result == nullptr || !may_mean_the_same(*action.result, *result)))
    refuse("that returns " + to_string(*result));
}

class RefinementParts {
 public:
  RefinementParts(Model& model, const PropertyHeading& heading)
      : model_(model), build_(model), refinement_(model.refinements.back()), heading_(heading) {}

  void add_all() {
    using enum RefinementQuestion::Kind;
    using Scope = PredicateInfo::Scope;
    add(PropertyKind::Initially, atom(StartMatches, Scope::State));
    add(PropertyKind::Step, atom(StepMatches, Scope::Transition));
    if (!refinement_.abstract->assumptions.empty()) {
      add(PropertyKind::Initially, atom(StartIsKnown, Scope::State), RefinementPart::Bound);
      add(PropertyKind::Step, atom(StepIsKnown, Scope::Transition), RefinementPart::Bound);
    }
    const std::vector<RefinedConstraint> constraints = constraints_of(*refinement_.abstract);
    if (constraints.empty()) return;
    Formula enabled = atom(Enabled, Scope::State, numbered(constraints.size()));
    Formula taken = atom(Taken, Scope::StateAction, numbered(constraints.size()));
    const auto weak = static_cast<size_t>(std::ranges::count(constraints, false, &RefinedConstraint::strong));
    if (weak > 0) {
      const Formula served = Formula::of(Formula::Op::Or, Formula::of(Formula::Op::Not, enabled), taken);
      add(PropertyKind::Ltl, again_and_again(served), RefinementPart::Claim, numbered(weak));
    }
    if (weak == constraints.size()) return;
    enabled.offset = taken.offset = static_cast<uint32_t>(weak);
    add(PropertyKind::Ltl, Formula::implies(again_and_again(enabled), again_and_again(taken)), RefinementPart::Claim,
        numbered(constraints.size() - weak));
  }

 private:
  using Parameters = std::vector<const Variable*>;

  static Formula again_and_again(Formula formula) {
    return Formula::of(Formula::Op::Always, Formula::of(Formula::Op::Eventually, std::move(formula)));
  }

  Parameters numbered(size_t count) {
    return {build_.variable("constraint", build_.types().range({0, static_cast<int64_t>(count) - 1}), {})};
  }

  /// A predicate without parameters works out the mapping. That finds its errors, and shows it to the analyses.
  Formula atom(RefinementQuestion::Kind kind, PredicateInfo::Scope scope, Parameters parameters = {}) {
    Nodes code;
    for (const Function* value : parameters.empty() ? refinement_.mapping : std::vector<const Function*>()) {
      code.push_back(build_.binding(Op::Let, build_.variable(value->name, value->result, value->span), value->span,
                                    {build_.call(value, value->span, {})}));
    }
    code.push_back(build_.statement(Op::Return, {}, {build_.boolean(true)}));
    Function* function = build_.function(heading_.name, {}, std::move(parameters));
    function->result = build_.types().boolean();
    define(*function, build_.block(std::move(code)));
    model_.predicates.push_back({function, scope, RefinementQuestion{kind, model_.refinements.size() - 1}});
    return {.op = Formula::Op::Atom, .predicate = PredicateId{static_cast<uint32_t>(model_.predicates.size() - 1)}};
  }

  void add(PropertyKind kind, Formula formula, RefinementPart part = RefinementPart::Claim,
           Parameters parameters = {}) {
    Property property{.heading = heading_, .parameters = std::move(parameters), .formula = std::move(formula)};
    property.heading.kind = kind;
    property.heading.refinement_part = part;
    // Meeting a bound is no failure, so it must not end a search that stops at the first one.
    if (part == RefinementPart::Bound) property.heading.expected = Result::Violated;
    model_.properties.push_back(std::move(property));
  }

  Model& model_;
  Builder build_;
  const Refinement& refinement_;
  const PropertyHeading& heading_;
};

}  // namespace

std::vector<RefinedConstraint> constraints_of(const Model& abstract) {
  const ModelSignature signature = signature_of(abstract);
  std::vector<RefinedConstraint> constraints;
  for (const FairnessConstraint& fixed : signature.fairness) {
    std::vector<Range>& steps = constraints.emplace_back(RefinedConstraint{fixed.strong}).steps;
    for (const StepId step : fixed.steps) {
      if (steps.empty() || steps.back().end != number_of(step)) steps.push_back({number_of(step), number_of(step)});
      ++steps.back().end;
    }
  }
  size_t rules = 0;
  for (const Fairness& line : abstract.fairness) {
    if (line.matchers.empty()) continue;
    const Function& first = *line.matchers[0];
    if (first.result->bits > most_bits_in_fair_names) {
      throw InputError(
          first.span,
          fmt::format("in a file that is refined, the names of this line may take up to {} bits, and take {}",
                      most_bits_in_fair_names, first.result->bits),
          "write _ for a name, or make its type smaller");
    }
    RefinedConstraint constraint{.strong = line.strong, .line = rules};
    for (const Function* matcher : line.matchers) {
      if (std::ranges::any_of(matcher->reads, &Variable::history))
        throw InputError(first.span, "this reads a history variable, and those of a refined file play no part");
      constraint.steps.push_back(signature.actions[signature.state_fairness[rules++].action].steps);
    }
    for (; constraint.values <= low_bits(first.result->bits); ++constraint.values) constraints.push_back(constraint);
  }
  std::ranges::partition(constraints, [](const RefinedConstraint& constraint) { return !constraint.strong; });
  return constraints;
}

std::vector<const Type*> argument_types(const Action& action) {
  std::vector<const Type*> types;
  for (const Variable* parameter : action.effect->parameters) {
    const Node* member = action.member(types.size());
    if (!parameter->is_choice) types.push_back(member != nullptr ? member->type : parameter->type);
  }
  return types;
}

void add_refinement(Model& model, Refinement refinement, const PropertyHeading& heading, const std::string& prefix) {
  std::map<std::string, size_t> by_name;
  const std::vector<Action>& theirs = refinement.abstract->actions;
  for (size_t i = 0; i < theirs.size(); ++i) by_name.emplace(prefix + theirs[i].effect->name, i);
  for (const Action& action : model.actions) {
    std::optional<size_t>& namesake = refinement.namesakes.emplace_back();
    const auto found = by_name.find(action.effect->name);
    if (found == by_name.end()) continue;
    namesake = found->second;
    require_same_form(action, theirs[found->second], refinement.path);
  }
  model.refinements.push_back(std::move(refinement));
  RefinementParts(model, heading).add_all();
}

}  // namespace vervet::ir
