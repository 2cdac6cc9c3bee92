// Checks the declarations of a model, each by itself, so that an error in one hides none in another.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "frontend/vet/resolve/annotations.hpp"
#include "frontend/vet/resolve/assumptions.hpp"
#include "frontend/vet/resolve/choices.hpp"
#include "frontend/vet/resolve/clocks.hpp"
#include "frontend/vet/resolve/context.hpp"
#include "frontend/vet/resolve/imports.hpp"
#include "frontend/vet/resolve/payloads.hpp"
#include "frontend/vet/resolve/processes.hpp"
#include "frontend/vet/resolve/refinement.hpp"
#include "frontend/vet/resolve/resolve.hpp"
#include "frontend/vet/resolve/scenarios.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

std::optional<Symbol::Kind> what_is_declared(const Syntax& declaration) {
  if (declaration.name().empty()) return std::nullopt;
  switch (std::get<Declaration>(declaration.kind)) {
    case Declaration::Const: return Symbol::Kind::Constant;
    case Declaration::TypeAlias:
    case Declaration::Enum:
    case Declaration::Record: return Symbol::Kind::Type;
    case Declaration::Var: return Symbol::Kind::StateVariable;
    case Declaration::Def: return Symbol::Kind::Function;
    case Declaration::Process:
    case Declaration::Action: return Symbol::Kind::Action;
    case Declaration::Assume:
    case Declaration::Scenario:
    case Declaration::Refines:
    case Declaration::Property: return Symbol::Kind::Property;
    case Declaration::Unknown:
    case Declaration::Import:
    case Declaration::Init:
    case Declaration::After:
    case Declaration::Fair:
    case Declaration::ExpectViolated:
    case Declaration::ExpectDisabled: break;
  }
  return std::nullopt;
}

/// The order of the text, except that what can hold a pattern waits for the last action, because `_` means them all.
std::vector<size_t> order_of_checking(const SyntaxList& declarations) {
  std::vector<size_t> order;
  std::vector<size_t> waiting;
  const auto has_actions = [](const Syntax& syntax) {
    return syntax.is(Declaration::Action) || syntax.is(Declaration::Process);
  };
  auto actions_left = std::ranges::count_if(declarations, has_actions);
  for (size_t position = 0; position < declarations.size(); ++position) {
    const Syntax& syntax = declarations[position];
    const bool waits =
        actions_left > 0 && (syntax.pattern().present() || what_is_declared(syntax) == Symbol::Kind::Property);
    (waits ? waiting : order).push_back(position);
    if (has_actions(syntax) && --actions_left == 0) order.insert(order.end(), waiting.begin(), waiting.end());
  }
  return order;
}

/// Stands in for the evaluator where there is none.
std::vector<Word> decline_to_evaluate(const ir::Function&) { fail_quietly(); }

class Resolver {
 public:
  Resolver(Resolution& result, const ir::LoadOptions& options, const Declarations& declarations,
           const SourceProvider& provider, Refiner* refiner)
      : result_(result),
        model_(*result.model),
        program_(result.program),
        options_(options),
        declarations_(declarations),
        provider_(provider),
        refiner_(refiner),
        context_{program_,
                 ir::Builder(model_),
                 Lowering(program_, model_),
                 options.evaluator ? options.evaluator : decline_to_evaluate,
                 result.errors,
                 Names(result.symbols, declarations)},
        imports_(context_, declarations) {}

  void resolve_all() {
    const SyntaxList& all = declarations_.in_order;
    if (declarations_.may_lack_some) context_.names.suspect_every_name();
    suspect_words_in_broken_declarations();
    symbols_ = announce(all);
    for (const size_t position : order_of_checking(all)) {
      context_.names.move_to(position);
      const size_t known_actions = program_.actions.size();
      try_to_resolve(all[position], symbols_[position]);
      for (Program::Action& action : std::span(program_.actions).subspan(known_actions)) action.position = position;
    }
    context_.names.move_to(all.size());
    add_end_of_processes(context_);
    if (!context_.errors.failed()) resolve_hidden_steps();
    complete_timed_program(context_);
    for (const Program::Property& property : program_.properties) {
      if (property.heading.name != "disabled" || program_.expected_disabled.empty()) continue;
      throw InputError(program_.first_expect_disabled, "this adds the property 'disabled', and there is one already",
                       fmt::format("see {}, and choose another name", to_string(property.heading.where)));
    }
    if (refiner_ != nullptr && !context_.errors.failed()) refiner_->finish(result_, context_.names);
    if (options_.view.empty() || context_.errors.failed()) return;
    context_.may = {.must_not_assign = "a view"};
    for (const Syntax& part : parse_option("--view", options_.view))
      program_.view.push_back(resolve_value(context_, part));
  }

 private:
  /// A broken declaration may have swallowed others, or be one that was not recognised.
  void suspect_words_in_broken_declarations() {
    for (const SyntaxTree& tree : result_.trees) {
      for (const Syntax& declaration : tree.root.children) {
        if (!declaration.broken) continue;
        for (const Token& token : tree.tokens_in(declaration.span)) context_.names.suspect(token.text());
      }
    }
  }

  /// The symbol of each declaration that has a name.
  std::vector<Symbol*> announce(const SyntaxList& declarations) {
    std::vector<Symbol*> symbols;
    std::vector<std::string> constants;
    for (const Syntax& syntax : declarations) {
      context_.names.move_to(symbols.size());
      const auto kind = what_is_declared(syntax);
      symbols.push_back(kind ? &context_.names.announce(*kind, syntax) : nullptr);
      if (kind == Symbol::Kind::Constant) constants.push_back(context_.names.qualified(syntax.name()));
    }
    if (!context_.errors.failed()) account_for_defines(options_, constants);
    return symbols;
  }

  void resolve_hidden_steps() {
    for (const std::string& text : options_.hidden) {
      const Names::Scope scope(context_.names);
      context_.may = {};
      const Syntax& pattern = add_option(parse_pattern(model_.sources.emplace_back("--hidden", text)));
      program_.hidden.push_back(resolve_constant_pattern(context_, pattern));
    }
  }

  /// Keeps the tree of an option's text, whose names mean what they do at the current position.
  const Syntax& add_option(SyntaxTree tree) {
    join_dotted_names(tree.root, context_.names.current_namespace(), context_.names.position());
    return result_.trees.emplace_back(std::move(tree)).root;
  }

  SyntaxList parse_option(const std::string& name, const std::string& text) {
    return add_option(parse_expressions(model_.sources.emplace_back(name, text))).items();
  }

  void try_to_resolve(const Syntax& syntax, Symbol* symbol) {
    context_.may = {};
    const bool succeeded = !syntax.broken && context_.errors.attempt([&] {
      const Names::Scope scope(context_.names);
      if (symbol != nullptr) context_.names.refuse_if_redeclared(*symbol);
      resolve_declaration(syntax, symbol);
      if (!syntax.annotations().empty() || syntax.modifier("spontaneous").present())
        resolve_annotations(context_, syntax);
      if (symbol != nullptr) symbol->resolved = true;
    });
    if (succeeded) return;
    const Names::Scope scope(context_.names);
    context_.names.salvage(syntax);
    if (!syntax.is(Declaration::Enum)) return;
    for (const Syntax& member : syntax.items()) context_.names.suspect(member.name());
  }

  void resolve_declaration(const Syntax& syntax, Symbol* symbol) {
    if (symbol != nullptr && symbol->kind == Symbol::Kind::Type && imports_.share_type(*symbol)) return;
    switch (std::get<Declaration>(syntax.kind)) {
      case Declaration::Const: resolve_constant(syntax, *symbol); break;
      case Declaration::TypeAlias: symbol->type = resolve_type(context_, syntax.type(), syntax.name()); break;
      case Declaration::Enum:
      case Declaration::Record: symbol->type = enum_or_record(syntax); break;
      case Declaration::Var: resolve_variable(syntax, *symbol); break;
      case Declaration::Def: resolve_def(syntax, *symbol); break;
      case Declaration::Init: imports_.add_init(guarded_block(syntax)); break;
      case Declaration::Action: resolve_action(syntax, *symbol); break;
      case Declaration::After: resolve_after(syntax); break;
      case Declaration::Fair: resolve_fairness(syntax); break;
      case Declaration::Property: program_.properties.push_back(resolve_property(context_, syntax)); break;
      case Declaration::Process: resolve_process(context_, syntax, *symbol); break;
      case Declaration::Assume: resolve_named_assumption(context_, syntax); break;
      case Declaration::Scenario: resolve_scenario(context_, syntax); break;
      case Declaration::Refines:
        // The properties of a refined file play no part, so a file may even refine itself.
        if (refiner_ == nullptr) resolve_refinement(context_, syntax, provider_);
        break;
      case Declaration::ExpectViolated:
        if (syntax.keyword().name() == "time") return resolve_expected_time(context_, syntax);
        (syntax.keyword().name() == "deadlock" ? model_.expected_deadlock : model_.expected_errors) = Result::Violated;
        break;
      case Declaration::ExpectDisabled:
        if (program_.expected_disabled.empty()) program_.first_expect_disabled = syntax.span;
        program_.expected_disabled.push_back(resolve_constant_pattern(context_, syntax));
        break;
      case Declaration::Import: imports_.check_import(symbols_, options_); break;
      case Declaration::Unknown: break;
    }
  }

  /// The value that replaces a constant's own: that of -D, or else of a `refines`, or else of an import.
  const Term* given_constant(const Syntax& syntax, Expected expected) {
    const std::string name = context_.names.qualified(syntax.name());
    const Term* imported = imports_.replaced_constant(expected);
    SyntaxList given;
    if (const auto define = options_.defines.find(name); define != options_.defines.end()) {
      given = parse_option("-D " + name, define->second);
    } else if (const auto set =
                   refiner_ != nullptr ? refiner_->constant(name, syntax, imported != nullptr) : std::nullopt) {
      given = parse_option(fmt::format("{}, the value of {}", to_string(set->span.location()), name), set->text);
    }
    if (given.size() > 1) throw InputError(given[1].get().span, "expected one value");
    return given.empty() ? imported : resolve_value(context_, given[0], expected);
  }

  void resolve_constant(const Syntax& syntax, Symbol& symbol) {
    context_.may.must_not_assign = "a constant";
    const bool states_type = syntax.type().present();
    const Type* type = states_type ? resolve_type(context_, syntax.type()) : nullptr;
    const Term* value = resolve_value(context_, syntax.value(), {type, states_type});
    if (!states_type) type = inferred_type(context_, *value, false);
    if (const Term* given = given_constant(syntax, {type, states_type})) {
      value = given;
      // A table with no stated type takes its range from the new values, as it did from the old.
      if (!states_type && !type->is_scalar() && convertible(*value->type, *type)) type = value->type;
    }
    symbol.type = type;
    Node literal = *context_.evaluate(coerce(context_, value, type));
    literal.uses_constant = true;
    symbol.literal = context_.build.add(std::move(literal));
  }

  const Type* enum_or_record(const Syntax& syntax) {
    const bool is_enum = syntax.is(Declaration::Enum);
    const SyntaxList parts = syntax.items();
    if (is_enum && parts.empty()) throw InputError(syntax.span, "an enum needs at least one member");
    if (std::ranges::any_of(parts, [](const Syntax& part) { return part.parameters().present(); }))
      return resolve_enum_with_payloads(context_, syntax);
    std::vector<std::string> names = distinct_names(parts);
    std::vector<const Type*> fields;
    for (const Syntax& part : parts) {
      if (!is_enum) fields.push_back(resolve_finite_type(context_, part.type()));
    }
    const std::string name(syntax.name());
    const Type* type = is_enum ? context_.types().new_enum(name, std::move(names))
                               : context_.types().new_record(name, std::move(names), std::move(fields));
    ir::Builder::checked(type, syntax.word);
    for (size_t i = 0; i < parts.size(); ++i) context_.names.declare_part(type, parts[i], i);
    return type;
  }

  void resolve_variable(const Syntax& syntax, Symbol& symbol) {
    if (!syntax.type().present()) {
      throw InputError(syntax.word, "a state variable needs a type",
                       fmt::format("as in var {}: 0..9 = …", syntax.name()));
    }
    const Type* type = resolve_finite_type(context_, syntax.type());
    symbol.type = type;
    symbol.place = imports_.replaced_variable(type);
    if (symbol.place != nullptr) {
      symbol.type = symbol.place->type;
      symbol.variable = root_of(context_.lowered(symbol.place));
      return;
    }
    Variable* variable =
        context_.build.variable(context_.names.qualified(syntax.name()), type, syntax.word, Variable::Storage::State);
    symbol.variable = variable;
    model_.state.push_back(variable);
    if (!syntax.value().present()) {
      if (!has_first_value(*type)) program_.uninitialised.push_back(variable);
      return;
    }
    context_.may.must_not_assign = "an initialiser";
    context_.attempt(syntax.value(), [&] {
      const Term* value = resolve_as(context_, syntax.value(), type);
      // A literal whose conversion did not fold may be outside the type. Evaluating it says so now.
      const Node& node = context_.lowered(value);
      if (node.op == Op::Convert && node[0].is_literal() && type->is_scalar()) context_.evaluate(value);
      program_.initialisers.push_back(
          context_.statement(Op::Assign, syntax.span, {context_.read(variable, syntax.word), value}));
    });
  }

  /// Declares the parameters in the current scope.
  ir::Function* signature(const Syntax& syntax) {
    const bool finite = !syntax.is(Declaration::Def);
    context_.may.member_parameters = syntax.is(Declaration::Action);
    ir::Function* function = context_.build.function(context_.names.qualified(syntax.name()), syntax.word,
                                                     resolve_parameters(context_, syntax.parameters(), finite));
    for (const Variable* parameter : function->parameters) {
      if (parameter->observed && !syntax.is(Declaration::Action))
        throw InputError(parameter->span, "only an action's parameter can be observed");
    }
    if (syntax.type().present())
      function->result = finite ? resolve_finite_type(context_, syntax.type()) : resolve_type(context_, syntax.type());
    context_.may = {.function = function};
    if (syntax.is(Declaration::Init)) context_.may.must_not_wait = "'init'";
    return function;
  }

  void resolve_def(const Syntax& syntax, Symbol& symbol) {
    ir::Function* function = signature(syntax);
    const Term* body = nullptr;
    if (syntax.body().present()) {
      const size_t skipped_before = context_.skipped;
      body = resolve_block(context_, syntax.body());
      if (context_.skipped > skipped_before) context_.incomplete_functions.insert(function);
    } else {
      const Term* value = function->result != nullptr ? resolve_as(context_, syntax.value(), function->result)
                                                      : resolve_value(context_, syntax.value());
      function->result = value->type;
      body = context_.statement(Op::Return, value->span, {value});
    }
    define(*function, &context_.lowered(body));
    if (function->parameters.empty() && function->result != nullptr && !function->has_effects())
      model_.observables.push_back(function);
    symbol.type = function->result;
    symbol.function = function;
  }

  Program::Action guarded_block(const Syntax& syntax) {
    Program::Action action{syntax.text, signature(syntax)};
    context_.may.must_not_assign = "a guard";
    const auto [guard, lets] = syntax.condition().present()
                                   ? resolve_binding_head(context_, syntax.condition())
                                   : Condition{context_.literal(context_.build.boolean(true, syntax.word))};
    action.guard = guard;
    const Term* assumption = syntax.assumption().present() ? resolve_action_assumption(context_, syntax) : nullptr;
    if (syntax.urgency().present() || syntax.modifier("urgent").present()) resolve_urgency(context_, syntax, action);
    if (action.urgency != nullptr) action.urgency = with_lets(context_, lets, action.urgency);
    context_.may.must_not_assign = {};
    action.body = resolve_block(context_, syntax.body());
    if (assumption != nullptr)
      action.body = context_.statement(Op::Block, action.body->span, {assumption, action.body});
    action.body = with_lets(context_, lets, action.body);
    return action;
  }

  void resolve_action(const Syntax& syntax, Symbol& symbol) {
    if (syntax.name() == "_") throw InputError(syntax.word, "'_' stands for any action, and cannot name one");
    symbol.index = program_.actions.size();
    symbol.function = program_.actions.emplace_back(guarded_block(syntax)).function;
    symbol.type = symbol.function->result;
  }

  void resolve_after(const Syntax& syntax) {
    const Span head{syntax.span.file, syntax.span.begin, syntax.pattern().span.end};
    context_.may.old = true;
    context_.may.must_not_wait = "an 'after' block";
    Program::After after{.function = context_.build.function("after", head),
                         .pattern = resolve_pattern(context_, syntax),
                         .span = syntax.span};
    context_.may.function = after.function;
    after.body = resolve_block(context_, syntax.body());
    program_.after_blocks.push_back(std::move(after));
  }

  void resolve_fairness(const Syntax& syntax) {
    context_.may.must_not_assign = "a 'fair' line";
    Program::Fairness line{syntax.modifier().present(), resolve_constant_pattern(context_, syntax)};
    if (syntax.condition().present()) line.condition = resolve_condition(context_, syntax.condition());
    program_.fairness.push_back(std::move(line));
  }

  Resolution& result_;
  ir::Model& model_;
  Program& program_;
  const ir::LoadOptions& options_;
  const Declarations& declarations_;
  const SourceProvider& provider_;
  Refiner* refiner_;
  Context context_;
  Imports imports_;
  /// The symbol of each declaration that has a name.
  std::vector<Symbol*> symbols_;
};

}  // namespace

Resolution resolve(const ir::LoadOptions& options, const SourceProvider& provider, TimeScale scale, Refiner* refiner) {
  Resolution result;
  if (refiner != nullptr) result.model->types.adopt(refiner->types());
  result.program.time.scale = std::move(scale);
  try {
    const Declarations declarations =
        read_declarations(options.paths, provider, result.model->sources, result.trees, result.errors);
    Resolver(result, options, declarations, provider, refiner).resolve_all();
  } catch (const InputError& error) {
    result.errors.note(error);
  }
  return result;
}

}  // namespace vervet::vet
