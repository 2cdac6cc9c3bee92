// Declarations and routines, and what a call of one may do.
#include "frontend/murphi/lowering.hpp"

namespace vervet::murphi {
namespace {

using Storage = Variable::Storage;

void declare_variables(Context& context, const Syntax& syntax, Nodes* lets) {
  ir::Builder& build = context.build;
  const Type* type = stored(context, lower_type(context, syntax[1]));
  for (const Syntax& name : syntax[0].parts) {
    Variable* variable =
        build.variable(name.name(), type, name.word, lets != nullptr ? Storage::Mutable : Storage::State);
    context.scopes.declare(name.word, build.read(variable, name.word));
    if (lets != nullptr) {
      lets->push_back(build.binding(Op::Let, variable, name.word, {build.zero(type, name.word)}));
    } else {
      context.model().state.push_back(variable);
    }
  }
}

/// All the types come first, because a parameter may hide the name of one.
ir::Function* lower_signature(Context& context, const Syntax& syntax) {
  ir::Function* routine = context.build.function(syntax.name(), syntax.word);
  for (const Syntax& group : syntax[0].parts) {
    const Type* type = stored(context, lower_type(context, group[1]));
    const Storage storage = group.form == Form::Reference ? Storage::Reference : Storage::Fixed;
    for (const Syntax& name : group[0].parts)
      routine->parameters.push_back(context.build.variable(name.name(), type, name.word, storage));
  }
  if (!syntax[1]) return routine;
  // Returning an undefined integer is an error in both dialects. CMurphi lets any other value stay undefined.
  const Type* result = lower_type(context, syntax[1]);
  routine->result = result->is(Kind::Integer) ? result : stored(context, result);
  return routine;
}

}  // namespace

void declare(Context& context, const Syntax& syntax, Nodes* lets) {
  const bool succeeded = context.errors.attempt([&] {
    if (syntax.form == Form::Var) return declare_variables(context, syntax, lets);
    const Meaning meaning = syntax.form == Form::Type ? Meaning(lower_type(context, syntax[1], syntax.name()))
                                                      : constant(context, lower(context, syntax[1]));
    for (const Syntax& name : syntax[0].parts) context.scopes.declare(name.word, meaning);
  });
  if (succeeded) return;
  for (const Syntax& name : syntax[0].parts) context.scopes.declare_broken(name.word);
}

const Node* lower_body(Context& context, const Syntax& declarations, const Syntax& statements) {
  const Scopes::Inner scope(context.scopes);
  Nodes steps;
  for (const Syntax& declaration : declarations.parts) declare(context, declaration, &steps);
  steps.push_back(lower_block(context, statements));
  return context.build.block(std::move(steps));
}

void declare_routine(Context& context, const Syntax& syntax) {
  const bool succeeded = context.errors.attempt([&] {
    ir::Function* routine = lower_signature(context, syntax);
    context.scopes.declare(syntax.word, routine);
    const Scopes::Inner scope(context.scopes);
    for (const Variable* parameter : routine->parameters)
      context.scopes.declare(parameter->span, context.build.read(parameter, parameter->span));
    context.result = routine->result;
    define(*routine, lower_body(context, syntax[2], syntax[3]));
    if (may_assume(context, *routine->body)) {
      context.assuming.insert(routine);
    } else if (routine->parameters.empty() && routine->result != nullptr && !routine->has_effects()) {
      context.model().observables.push_back(routine);
    }
  });
  context.result = nullptr;
  if (!succeeded) context.scopes.declare_broken(syntax.word);
}

bool may_assume(const Context& context, const Node& node) {
  bool found = false;
  for_each_node(node,
                [&](const Node& part) { found |= part.op == Op::Discard || context.assuming.contains(part.function); });
  return found;
}

const Node* without_effects(Context& context, const Node* value) {
  if (!value->has_effects || context.build.returning({}, value)->writes.empty()) return value;
  return context.build.make(Op::Isolated, value->type, value->span, {value});
}

}  // namespace vervet::murphi
