#include "frontend/vet/lower/time.hpp"

#include <algorithm>

#include "ir/choices.hpp"
#include "ir/rewrite.hpp"
#include "ir/variant.hpp"

namespace vervet::vet {
namespace {

/// Writes the code that advances the clocks in a place. Its nodes have no text, so they are never mutated.
class ClockAdvancer {
 public:
  ClockAdvancer(ir::Builder& build, int64_t unit) : build_(build), unit_(unit) {}

  const Node* advance(const Node* place) {
    const Type& type = *place->type;
    if (!has_clock(type)) return build_.block({});
    if (type.is(Type::Kind::Optional)) {
      const Node* is_present = build_.equality(Op::NotEqual, {}, place, build_.zero(&type, {}));
      return build_.when(is_present,
                         type.element->is_clock ? tick(place) : advance(build_.convert(place, type.element)));
    }
    if (type.is_clock) return tick(place);
    if (type.element != nullptr) return advance_elements(place);
    return type.is(Type::Kind::Variant) ? advance_payloads(place) : advance_fields(place);
  }

 private:
  const Node* tick(const Node* place) {
    const Type* clock = place->type->required();
    const Node* sum = build_.arithmetic(Op::Add, {}, build_.convert(place, clock), build_.integer(unit_));
    const Node* saturated = build_.arithmetic(Op::Minimum, {}, sum, build_.integer(clock->values.high));
    return build_.statement(Op::Assign, {}, {place, build_.convert(saturated, place->type)});
  }

  const Node* advance_elements(const Node* place) {
    const Type& type = *place->type;
    const bool is_array = type.is(Type::Kind::Array);
    Variable* index = build_.variable("index", is_array ? type.index : build_.types().integer(), {});
    const Node* body = advance(build_.make(Op::Index, type.element, {}, {place, build_.read(index, {})}));
    if (is_array) return build_.binding(Op::ForType, index, {}, {body});
    const Node* length = build_.make(Op::Length, build_.types().integer(), {}, {place});
    const Node* last = build_.arithmetic(Op::Subtract, {}, length, build_.integer(1));
    return build_.binding(Op::ForRange, index, {}, {build_.integer(0), last, build_.integer(1), body});
  }

  const Node* advance_fields(const Node* place) {
    Nodes statements;
    for (const Type* field : place->type->parts)
      statements.push_back(advance(build_.make(Op::Field, field, {}, {place}, std::ssize(statements))));
    return build_.block(std::move(statements));
  }

  /// The fields of a member are not places, so the member is made again from copies of them.
  const Node* advance_payloads(const Node* place) {
    const Type& variant = *place->type;
    Nodes cases;
    for (size_t member = 0; member < variant.parts.size(); ++member) {
      if (!has_clock(*variant.parts[member])) continue;
      Nodes statements;
      Nodes fields;
      for (const Type* field : variant.parts[member]->parts) {
        const Variable* copy = build_.variable("field", field, {}, Variable::Storage::Mutable);
        const Node* value =
            build_.make(Op::Payload, field, {}, {place}, first_field_of(variant, member) + std::ssize(fields));
        fields.push_back(build_.read(copy, {}));
        statements.insert(statements.end(), {build_.binding(Op::Let, copy, {}, {value}), advance(fields.back())});
      }
      const auto number = static_cast<int64_t>(member);
      statements.push_back(
          build_.statement(Op::Assign, {}, {place, build_.make(Op::Make, &variant, {}, std::move(fields), number)}));
      cases.push_back(build_.when(build_.make(Op::IsMember, build_.types().boolean(), {}, {place}, number),
                                  build_.block(std::move(statements))));
    }
    return build_.block(std::move(cases));
  }

  ir::Builder& build_;
  int64_t unit_;
};

/// Whether some step of the action is enabled and urgent.
const Node* is_urgent(Lowering& lowering, const Program::Action& written, ir::Action action) {
  ir::Builder& build = lowering.build();
  std::vector<const Variable*> named_members;
  Nodes members;
  for (size_t i = 0; i < written.function->parameters.size(); ++i) {
    if (action.member(i) == nullptr) continue;
    named_members.push_back(written.function->parameters[i]);
    members.push_back(action.member(i));
  }
  const Node* urgency = substitute(build.model(), *lowering.lower(*written.urgency), named_members, members);
  action.guard = build.test(Op::And, {}, {action.guard, urgency});
  return is_enabled(build, action, {}, {}, {});
}

}  // namespace

bool has_clock(const Type& type) {
  return type.is_clock || (type.element != nullptr && has_clock(*type.element)) ||
         std::ranges::any_of(type.parts, [](const Type* part) { return has_clock(*part); });
}

void lower_elapse(Lowering& lowering, const Program& program) {
  ir::Builder& build = lowering.build();
  std::vector<ir::Action>& actions = build.model().actions;
  Nodes urgent;
  for (size_t index = 0; index < program.actions.size(); ++index) {
    if (program.actions[index].urgency != nullptr)
      urgent.push_back(is_urgent(lowering, program.actions[index], actions[index]));
  }
  ir::Action& elapse = actions[*program.time.elapse];
  if (!urgent.empty()) elapse.guard = build.test(Op::Not, {}, {build.test(Op::Or, {}, std::move(urgent))});
  elapse.traits.duration = program.time.scale.unit;
}

void advance_clocks(ir::Builder& build, const Program& program) {
  ir::Action& elapse = build.model().actions[*program.time.elapse];
  ClockAdvancer advancer(build, program.time.scale.unit);
  Nodes of_machine;
  Nodes of_history;
  for (const Variable* variable : build.model().state) {
    if (has_clock(*variable->type))
      (variable->history ? of_history : of_machine).push_back(advancer.advance(build.read(variable, {})));
  }
  ir::Function* effect = build.function(elapse.effect->name, elapse.effect->span, elapse.effect->parameters);
  define(*effect, build.block(std::move(of_machine)));
  elapse.effect = effect;
  if (of_history.empty()) return;
  // Walks and tests drop a hook that assigns only history.
  ir::Function* hook = build.function("advance history", {});
  define(*hook, build.block(std::move(of_history)));
  elapse.hooks.insert(elapse.hooks.begin(), hook);
}

ir::Property time_property(ir::Builder& build, const Program& program) {
  const Program::Time& time = program.time;
  const Node* can_pass = build.model().actions[*time.elapse].guard;
  ir::Property property{.heading = {.name = "time",
                                    .kind = PropertyKind::Time,
                                    .expected = time.expectation ? Result::Violated : Result::Holds,
                                    .is_approximate = time.scale.may_hide_a_time_lock},
                        .formula = build.atom(can_pass, {}, PredicateInfo::Scope::State)};
  // Where nothing is urgent, this needs no graph.
  if (can_pass->is_literal() && can_pass->number != 0) return property;
  property.formula = Formula::of(Formula::Op::AG, Formula::of(Formula::Op::EF, std::move(property.formula)));
  return property;
}

}  // namespace vervet::vet
