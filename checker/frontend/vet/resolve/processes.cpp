#include "frontend/vet/resolve/processes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "frontend/vet/lower/process.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

bool is_process(const Symbol& symbol) { return symbol.variable != nullptr; }

const Type& label_type_of(const Variable& state) { return *record_of_copy(state).parts[0]->required(); }

void find_labels(const Syntax& syntax, SyntaxList& labels) {
  if (syntax.is(Statement::Label)) labels.emplace_back(syntax);
  for (const Syntax& child : syntax.children) find_labels(child, labels);
}

void require_first_label(const Syntax& process, std::span<const std::reference_wrapper<const Syntax>> statements) {
  if (statements.empty())
    throw InputError(process.word, "this has no steps", "give it a statement with a label, as in 'work: …'");
  const Syntax& first = statements.front();
  if (first.is(Statement::Loop)) return require_first_label(first, first.body().items());
  if (first.is(Statement::Label)) return;
  throw InputError(
      first.span, "a process starts at a label, and this statement has none",
      first.is(Statement::Let) ? "put a label before it, or make it a 'var'" : "put one before it, as in 'begin: …'");
}

std::vector<const Variable*> resolve_copy_parameters(Context& context, const Syntax& list) {
  for (const Syntax& parameter : list.items()) {
    if (parameter.domain().present() || parameter.modifier().present())
      throw InputError(parameter.span, "the copies of a process are fixed", "write NAME: TYPE");
  }
  std::vector<const Variable*> parameters = resolve_parameters(context, list, true);
  for (const Variable* parameter : parameters) {
    if (parameter->type->is_scalar()) continue;
    throw InputError(parameter->span, "a parameter of a process must be a bool, range, enum or symmetric type",
                     "give it one parameter for each part");
  }
  return parameters;
}

/// The copies are shown under the name of the process, beside the variables.
void refuse_name_of_variable(const Context& context, const Syntax& process) {
  if (process.name() == "_") throw InputError(process.word, "'_' stands for any action, and cannot name a process");
  for (const Symbol* other : {context.names.find_value(process.name()), context.names.declared_later(process.name())}) {
    if (other != nullptr && other->kind == Symbol::Kind::StateVariable) fail_redeclared(process.word, other->name());
  }
}

const Node* resolve_leading_variable(Context& context, const Syntax& syntax) {
  if (syntax.name() == "at") throw InputError(syntax.word, "'at' is where a copy is", "choose another name");
  if (syntax.type().present()) resolve_finite_type(context, syntax.type());
  const Node& let = context.lowered(resolve_statement(context, syntax));
  if (!has_unbounded_part(*let.variable->type)) return &let;
  throw InputError(syntax.word, fmt::format("'{}' is part of the state, so it needs a finite type", syntax.name()),
                   fmt::format("state one, as in var {}: 0..9 = …", syntax.name()));
}

/// The process that a Name or a Call names.
const Symbol& process_named(Context& context, const Syntax& syntax) {
  const bool is_known = context.names.is_action(syntax.name()) || context.may.enabled;
  if (!is_known) {
    context.names.fail_quietly_if_suspected(syntax.name());
    throw InputError(syntax.word, fmt::format("unknown process '{}'", syntax.name()),
                     "a process must be declared before this use of it");
  }
  const Symbol& symbol = context.names.action(syntax.word);
  if (!is_process(symbol))
    throw InputError(syntax.word, fmt::format("'{}' is an action, and not a process", syntax.name()));
  return symbol;
}

size_t position_of_label(const Symbol& process, const Span& label) {
  const std::vector<std::string>& labels = label_type_of(*process.variable).names;
  const auto found = std::ranges::find(labels, label.text());
  if (found != labels.end()) return static_cast<size_t>(found - labels.begin());
  const std::string guess = suggest(label.text(), labels);
  throw InputError(label, fmt::format("'{}' has no label '{}'", process.name().text(), label.text()),
                   guess.empty() ? "it has " + in_words(labels) : guess);
}

const Term* field_of_copy(Context& context, const Term* copy, size_t index, const Span& span) {
  return context.add({.op = Op::Field,
                      .type = copy->type->parts[index],
                      .span = span,
                      .operands = {copy},
                      .number = static_cast<int64_t>(index)});
}

/// The record of the copy that has the arguments of `call`.
const Term* resolve_copy(Context& context, const Symbol& process, const Syntax& call) {
  const std::vector<const Variable*>& parameters = process.function->parameters;
  const SyntaxList arguments = expect_arguments(call, parameters.size());
  const Term* copy = context.read(process.variable, call.span);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Term* index = resolve_as(context, arguments[i], parameters[i]->type);
    copy = context.operation(Op::Index, copy->type->element, call.span, {copy, index});
  }
  return copy;
}

/// The field `at` of the copy that `call` names. An explanation quotes its text, which the source does not have.
const Term* resolve_place_of_copy(Context& context, const Syntax& name, const Syntax& call) {
  const Term* copy = resolve_copy(context, process_named(context, name), call);
  const Span arguments{call.span.file, call.word.end, call.span.end};
  const SourceFile& text = context.build.model().embedded_sources.emplace_back(
      call.span.file->path(), fmt::format("{}{}.at", name.name(), arguments.text()));
  return field_of_copy(context, copy, 0, {&text, 0, static_cast<uint32_t>(text.text().size())});
}

const Term* has_finished(Context& context, const Term* at, const Span& span) {
  const Node* nowhere = context.build.zero(context.types().optional(at->type->required()), {});
  return context.test(Term::Kind::Equality, Op::Equal, span, {at, context.literal(nowhere)});
}

}  // namespace

void resolve_process(Context& context, const Syntax& declaration, Symbol& symbol) {
  ir::Builder& build = context.build;
  refuse_name_of_variable(context, declaration);
  const std::string name = context.names.qualified(declaration.name());
  ProcessCode code{.parameters = resolve_copy_parameters(context, declaration.parameters())};
  SyntaxList statements = declaration.body().items();
  const auto first = std::ranges::find_if(statements, [](const Syntax& item) { return !item.is(Statement::Var); });
  require_first_label(declaration, {first, statements.end()});
  SyntaxList labels;
  find_labels(declaration.body(), labels);
  const Type* label_type = context.types().new_enum("a label of " + name, distinct_names(labels));

  context.may = {.must_not_assign = "an initialiser"};
  std::vector<std::string> names{"at"};
  std::vector<const Type*> fields{context.types().optional(label_type)};
  for (auto variable = statements.begin(); variable != first; ++variable) {
    const Variable* local = code.variables.emplace_back(resolve_leading_variable(context, *variable))->variable;
    names.push_back(local->name);
    fields.push_back(local->type);
  }
  statements.erase(statements.begin(), first);
  code.state = build.variable(name, nullptr, declaration.word, Variable::Storage::State);
  code.state->type = type_of_copies(build, code, names, fields);
  build.model().state.push_back(code.state);
  context.processes.push_back({code.state, code.parameters, {names.begin() + 1, names.end()}});

  // The process is known from here on, so its own code can ask where its other copies are.
  symbol.variable = code.state;
  symbol.function = build.function(name, declaration.word, code.parameters);
  symbol.index = context.program.actions.size();
  symbol.resolved = true;
  for (const Syntax& label : labels) {
    context.program.actions.push_back(
        {declaration.text, build.function(fmt::format("{}.{}", name, label.name()), label.word, code.parameters),
         context.literal(build.boolean(false)), context.statement(Op::Block, label.span)});
  }

  context.may = {.function = symbol.function, .labels = label_type};
  const size_t skipped_before = context.skipped;
  code.body = &context.lowered(resolve_statements(context, statements, declaration.body().span));
  if (context.skipped > skipped_before) return;
  const LoweredProcess lowered = lower_process(build, code, context.evaluator);
  context.program.initialisers.push_back(context.literal(lowered.initialiser));
  for (size_t label = 0; label < labels.size(); ++label) {
    Program::Action& action = context.program.actions[symbol.index + label];
    action.guard = context.literal(lowered.steps[label].guard);
    action.body = context.literal(lowered.steps[label].body);
  }
}

void add_end_of_processes(Context& context) {
  Terms finished;
  for (const DeclaredProcess& process : context.processes) {
    if (!record_of_copy(*process.state).parts[0]->is(Type::Kind::Optional)) return;
    const Span& span = process.state->span;
    const Term* copy = context.read(process.state, span);
    Terms parts;
    for (const Variable* parameter : process.parameters) {
      parts.push_back(context.add({.kind = Term::Kind::Loop, .op = Op::ForType, .span = span, .variable = parameter}));
      copy = context.operation(Op::Index, copy->type->element, span, {copy, context.read(parameter, span)});
    }
    parts.insert(parts.begin(), has_finished(context, field_of_copy(context, copy, 0, span), span));
    finished.push_back(parts.size() == 1 ? parts[0] : context.test(Term::Kind::Comprehension, Op::All, span, parts));
  }
  if (finished.empty()) return;
  const Span& span = finished[0]->span;
  context.program.properties.push_back(
      {.heading = {.name = "all processes have finished", .kind = PropertyKind::Final, .where = span.location()},
       .condition = context.test(Term::Kind::Operation, Op::And, span, finished)});
}

const Term* resolve_label(Context& context, const Syntax& syntax) {
  if (context.may.labels == nullptr)
    throw InputError(syntax.word, "a label is only for a process", "an action or a def runs as one step");
  const std::vector<std::string>& labels = context.may.labels->names;
  return context.add({.op = Op::Block, .number = std::ranges::find(labels, syntax.name()) - labels.begin() + 1});
}

const Term* resolve_loop_statement(Context& context, const Syntax& syntax) {
  if (context.may.labels == nullptr) throw InputError(syntax.word, "'loop' is only for a process", "write while true");
  return context.add(
      {.op = Op::While,
       .span = syntax.word,
       .operands = {context.literal(context.build.boolean(true)), resolve_loop_body(context, syntax.body())},
       .text = "loop"});
}

const Term* resolve_at_or_finished(Context& context, const Syntax& call) {
  const Syntax& subject = expect_arguments(call, 1)[0];
  if (call.name() == "finished") {
    if (!subject.is(Expression::Name) && !subject.is(Expression::Call))
      throw InputError(subject.span, "expected a copy of a process", "as in finished(worker(t))");
    return has_finished(context, resolve_place_of_copy(context, subject, subject), call.span);
  }
  if (!names_a_label(subject))
    throw InputError(subject.span, "expected a step of a process", "as in at(worker.read(t))");
  const Symbol& process = process_named(context, subject.base());
  const auto position = static_cast<int64_t>(position_of_label(process, subject.word));
  const Node* label = context.build.make(Op::Literal, &label_type_of(*process.variable), {}, {}, position);
  return context.test(Term::Kind::Equality, Op::Equal, call.span,
                      {resolve_place_of_copy(context, subject.base(), subject), context.literal(label)});
}

const Term* resolve_process_variable(Context& context, const Syntax& field) {
  const Syntax& base = field.base();
  if (!base.is(Expression::Name) && !base.is(Expression::Call)) return nullptr;
  const Names& names = context.names;
  const bool is_another_thing = base.is(Expression::Name)
                                    ? names.is_value(base.name())
                                    : names.find_global(base.name(), Symbol::Kind::Function) != nullptr;
  if (is_another_thing || !names.is_action(base.name()) || !is_process(context.names.action(base.word))) return nullptr;
  const Symbol& process = process_named(context, base);
  const auto own = std::ranges::find(context.processes, process.variable, &DeclaredProcess::state);
  const std::vector<std::string>& readable = own->variables;
  if (const auto found = std::ranges::find(readable, field.name()); found != readable.end()) {
    const auto index = static_cast<size_t>(found - readable.begin()) + 1;
    return field_of_copy(context, resolve_copy(context, process, base), index, field.span);
  }
  std::string hint = suggest(field.name(), readable);
  if (hint.empty()) hint = "only a 'var' that comes before the first label can be read from outside";
  if (field.name() == "at" || std::ranges::count(label_type_of(*process.variable).names, field.name()) > 0)
    hint = fmt::format("to ask which step comes next, write at({}.LABEL{})", base.name(),
                       own->parameters.empty() ? "" : "(…)");
  throw InputError(field.word, fmt::format("'{}' has no leading var '{}'", base.name(), field.name()), hint);
}

bool names_a_label(const Syntax& syntax) {
  return (syntax.is(Expression::Field) || syntax.is(Expression::Method)) && syntax.base().is(Expression::Name);
}

Range actions_named(const Syntax& alternative, const Symbol& symbol) {
  const auto first = static_cast<uint32_t>(symbol.index);
  if (!names_a_label(alternative))
    return {first, first + static_cast<uint32_t>(is_process(symbol) ? label_type_of(*symbol.variable).count : 1)};
  if (!is_process(symbol))
    throw InputError(alternative.word, fmt::format("'{}' is an action, so it has no labels", symbol.name().text()));
  const uint32_t step = first + static_cast<uint32_t>(position_of_label(symbol, alternative.word));
  return {step, step + 1};
}

}  // namespace vervet::vet
