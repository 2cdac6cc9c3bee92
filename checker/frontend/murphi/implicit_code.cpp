// The code that Murphi's rules imply without stating it: priorities, assumptions, the sorting of multisets and the
// search for cover statements. It is ordinary IR, so no engine needs to know Murphi.
#include <algorithm>

#include "frontend/murphi/rules.hpp"
#include "ir/choices.hpp"

namespace vervet::murphi {
namespace {

const Node* call_with_own_parameters(Context& context, const ir::Function* function) {
  Nodes arguments;
  for (const Variable* parameter : function->parameters)
    arguments.push_back(context.build.read(parameter, parameter->span));
  return context.build.call(function, function->span, std::move(arguments));
}

template <class Visit>
void for_each_action(Context& context, const Visit& visit) {
  for (ir::Action& start : context.model().starts) visit(start, true);
  for (ir::Action& action : context.model().actions) visit(action, false);
}

/// Inner multisets come first, because they decide the order of the outer ones.
const Node* sort_statement(Context& context, const Node* place) {
  ir::Builder& build = context.build;
  const Type& type = *place->type;
  Nodes steps;
  for (size_t i = 0; type.is(Kind::Record) && i < type.parts.size(); ++i) {
    if (!type.parts[i]->has_multiset) continue;
    steps.push_back(
        sort_statement(context, build.make(Op::Field, type.parts[i], place->span, {place}, static_cast<int64_t>(i))));
  }
  if (type.element != nullptr && type.element->has_multiset) {
    const Type* positions =
        type.is(Kind::Array) ? type.index : context.types().range({0, static_cast<int64_t>(type.length) - 1});
    const Variable* position = build.variable("position", positions, place->span);
    const Node* element = build.make(Op::Index, type.element, place->span, {place, build.read(position, place->span)});
    steps.push_back(build.binding(Op::ForType, position, place->span, {sort_statement(context, element)}));
  }
  if (!type.is(Kind::Multiset)) return context.build.block(std::move(steps));
  steps.push_back(build.statement(Op::Sort, place->span, {place}));

  const Node* before = build.make(Op::Old, &type, place->span, {place});
  return build.when(build.test(Op::NotEqual, place->span, {place, before}), context.build.block(std::move(steps)));
}

class CoverFinder {
 public:
  std::set<int64_t> within(const Node& node) {
    std::set<int64_t> covers;
    for_each_node(node, [&](const Node& part) {
      if (part.op == Op::Mark) covers.insert(part.number);
      if (const auto callee = known_.find(part.function); callee != known_.end())
        covers.insert(callee->second.begin(), callee->second.end());
    });
    return covers;
  }

  /// Callees must be added before their callers. A function with no body only names a rule's parameters.
  void add(const ir::Function& function) {
    if (function.body != nullptr) known_[&function] = within(*function.body);
  }

 private:
  std::map<const ir::Function*, std::set<int64_t>> known_;
};

}  // namespace

void apply_priorities(Context& context, const std::vector<int64_t>& priorities) {
  ir::Builder& build = context.build;
  std::map<int64_t, std::vector<ir::Action*>> levels;
  for (size_t i = 0; i < priorities.size(); ++i) levels[priorities[i]].push_back(&context.model().actions[i]);
  if (levels.size() < 2) return;
  const Node* has_enabled_superior = build.boolean(false);
  for (const auto& [priority, actions] : levels) {
    Nodes enabled;
    for (ir::Action* action : actions) {
      const Span& span = action->guard->span;
      // Only the guard counts here, even if the body then discards the step.
      const ir::Function* head = build.function(action->effect->name, span, action->effect->parameters);
      enabled.push_back(is_enabled(build, {.effect = head, .guard = action->guard}, {}, {}, span));
      action->guard =
          junction(context, Op::And, span, {action->guard, build.test(Op::Not, span, {has_enabled_superior})});
    }
    const Span& span = enabled.back()->span;
    // With the nearest level first, each rule looks back only as far as the last one that is enabled.
    enabled.push_back(has_enabled_superior);
    has_enabled_superior = build.call(build.returning("priority", junction(context, Op::Or, span, enabled)), span, {});
  }
}

void apply_assumption(Context& context, const Node* assumed) {
  ir::Builder& build = context.build;
  const Node* holds = build.call(build.returning("assume", assumed), assumed->span, {});
  // Rumur counts a rule that is cut as fired, and as a way out of a deadlock.
  const int64_t number = std::ssize(context.model().assumptions);
  context.model().assumptions.push_back({.name = "assume", .where = assumed->span.location(), .is_bound = false});
  for_each_action(context, [&](ir::Action& action, bool is_start) {
    const Node* cut = is_start ? build.when(holds, context.build.block({}), build.statement(Op::Discard, assumed->span))
                               : build.make(Op::Assume, nullptr, assumed->span, {holds}, number);
    ir::Function* effect = build.function(action.effect->name, action.effect->span, action.effect->parameters);
    define(*effect, context.build.block({call_with_own_parameters(context, action.effect), cut}));
    action.effect = effect;
  });
}

void sort_multisets_after_each_step(Context& context) {
  for (const Variable* variable : context.model().state) {
    if (!variable->type->has_multiset) continue;
    ir::Function* hook = context.build.function("sort " + variable->name, variable->span);
    define(*hook, sort_statement(context, context.build.read(variable, variable->span)));
    for_each_action(context, [&](ir::Action& action, bool) {
      if (action.effect->writes.contains(variable)) action.hooks.push_back(hook);
    });
  }
}

Nodes cover_conditions(Context& context) {
  if (context.covers.empty()) return {};
  ir::Builder& build = context.build;
  CoverFinder finder;
  for (const ir::Function& function : context.model().functions) finder.add(function);
  std::vector<Nodes> trials(context.covers.size());
  const auto add_trials = [&](const Variables& parameters, const Node* statement) {
    for (const int64_t cover : finder.within(*statement)) {
      const auto index = static_cast<size_t>(cover);
      const Node* trial =
          build.make(Op::Trial, context.types().boolean(), context.covers[index]->span, {statement}, cover);
      trials[index].push_back(quantify(context, Op::Any, parameters, trial));
    }
  };
  Nodes undefine_each;
  for (const Variable* variable : context.model().state)
    undefine_each.push_back(build.assign(variable, build.zero(variable->type, {})));
  const Node* undefine_all = context.build.block(std::move(undefine_each));
  for_each_action(context, [&](const ir::Action& action, bool is_start) {
    const Node* step = build.when(action.guard, call_with_own_parameters(context, action.effect));
    add_trials(action.effect->parameters, is_start ? context.build.block({undefine_all, step}) : step);
  });
  for (const ir::Predicate& predicate : context.model().predicates)
    add_trials(predicate.function->parameters, call_with_own_parameters(context, predicate.function));
  Nodes conditions;
  for (size_t i = 0; i < trials.size(); ++i)
    conditions.push_back(junction(context, Op::Or, context.covers[i]->span, trials[i]));
  return conditions;
}

}  // namespace vervet::murphi
