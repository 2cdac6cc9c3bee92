#include "frontend/vet/resolve/clocks.hpp"

#include <fmt/core.h>

#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

constexpr std::string_view how_to_be_timed = "a model has time once it has a clock, an urgent action or a 'within'";

void note_use_of_time(Context& context, const Span& use) {
  if (!context.program.time.first_use) context.program.time.first_use = use;
}

void add_elapse(Context& context) {
  Program& program = context.program;
  if (program.time.elapse) return;
  const Span where = program.time.first_use.value_or(Span{});
  const int64_t unit = program.time.scale.unit;
  const Variable* duration = context.build.variable("n", context.types().range({unit, unit}), where);
  program.time.elapse = program.actions.size();
  program.actions.push_back({.description = "Time passes.",
                             .function = context.build.function("elapse", where, {duration}),
                             .guard = context.literal(context.build.boolean(true)),
                             .body = context.statement(Op::Block, {})});
  context.elapse = {.kind = Symbol::Kind::Action,
                    .resolved = true,
                    .function = program.actions.back().function,
                    .index = *program.time.elapse};
}

/// As `fair a(x, y) when URGENCY` would say. The pattern binds the action's own parameters, which the urgency reads.
Program::Fairness fairness_of_urgent(Context& context, size_t index) {
  const Program::Action& action = context.program.actions[index];
  Program::Fairness line{.pattern = {.span = action.function->span, .alternatives = {{index}}}, .is_built_in = true};
  for (const Variable* parameter : action.function->parameters) {
    line.pattern.alternatives[0].arguments.push_back({.binds = parameter});
    line.pattern.bound_names.push_back(parameter);
  }
  const Node& urgency = context.lowered(action.urgency);
  if (!urgency.is_literal() || urgency.number == 0) line.condition = action.urgency;
  return line;
}

void refuse_built_in_names(const Program& program) {
  for (const Program::Property& property : program.properties) {
    if (property.heading.name != "time") continue;
    throw InputError(property.heading.where, "'time' is the name of a property that every timed model has",
                     "choose another name");
  }
  for (size_t index = 0; index < program.count_written_actions(); ++index) {
    const ir::Function& action = *program.actions[index].function;
    if (action.name != "elapse") continue;
    throw InputError(action.span, "'elapse' is the name of an action that every timed model has",
                     "choose another name");
  }
}

}  // namespace

const Type* resolve_clock_type(Context& context, const Syntax& syntax) {
  note_use_of_time(context, syntax.span);
  Program::Time& time = context.program.time;
  const int64_t largest = time.scale.is_known ? time.scale.largest_constants.at(time.clocks.size()) : 0;
  return time.clocks.emplace_back(context.types().new_clock(largest + 1));
}

void resolve_urgency(Context& context, const Syntax& declaration, Program::Action& action) {
  const Syntax& condition = declaration.urgency();
  if (condition.present() && declaration.modifier("urgent").present()) {
    throw InputError(condition.span, "this action is always urgent already",
                     "write either 'urgent action' or 'urgent when'");
  }
  note_use_of_time(context, declaration.word);
  context.may.must_not_assign = "a guard";
  action.urgency =
      condition.present() ? resolve_head(context, condition) : context.literal(context.build.boolean(true));
}

void resolve_expected_time(Context& context, const Syntax& declaration) {
  context.program.time.expectation = declaration.span;
}

const Node* resolve_deadline(Context& context, const Syntax& within) {
  if (within.name() != "within")
    throw InputError(within.word, fmt::format("unknown argument '{}'", within.name()), "a deadline is 'within: N'");
  const Node* deadline = context.evaluate(resolve_integer(context, within.value()));
  if (deadline->number < 0 || deadline->number > ir::limits::longest_time) {
    throw InputError(within.value().span,
                     fmt::format("this is {}, and must be from 0 to the limit of {}", deadline->number,
                                 with_commas(uint64_t{ir::limits::longest_time})));
  }
  note_use_of_time(context, within.span);
  context.program.time.durations.push_back(context.literal(deadline));
  return deadline;
}

bool names_elapse(const Context& context, const Syntax& name) {
  return name.name() == "elapse" && !name.base().present() && !context.names.is_action("elapse");
}

const Symbol& elapse_action(Context& context, const Span& use) {
  if (!context.program.time.named_elapse) context.program.time.named_elapse = use;
  add_elapse(context);
  return context.elapse;
}

void complete_timed_program(Context& context) {
  Program& program = context.program;
  const Program::Time& time = program.time;
  if (context.errors.failed()) return;
  if (!time.first_use) {
    for (const std::optional<Span>& use : {time.named_elapse, time.expectation}) {
      if (use) throw InputError(*use, "this model has no time", std::string(how_to_be_timed));
    }
    return;
  }
  refuse_built_in_names(program);
  for (size_t index = 0; index < program.actions.size(); ++index) {
    if (program.actions[index].urgency != nullptr) program.fairness.push_back(fairness_of_urgent(context, index));
  }
  add_elapse(context);
  program.fairness.push_back({.pattern = {.alternatives = {{*time.elapse}}}, .is_built_in = true});
}

}  // namespace vervet::vet
