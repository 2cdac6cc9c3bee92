// Reads a file and its imports, and lowers their declarations in order.
#include "frontend/vet/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/vet/lowering.hpp"
#include "ir/limits.hpp"
#include "ir/vacuity.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Kind = Syntax::Kind;

/// Gathers the declarations of a file, with those of each import in its place.
class Reader {
 public:
  Reader(ir::Model& model, ErrorLog& errors) : model_(model), errors_(errors) {}

  void read(const std::filesystem::path& path, const Span& imported_at, unsigned depth = 0) {
    std::error_code unreadable;
    const std::filesystem::path identity = std::filesystem::canonical(path, unreadable);
    if (!unreadable && !seen_.insert(identity).second) return;
    if (depth > ir::limits::nesting)
      throw InputError(imported_at, fmt::format("imports are nested deeper than the limit of {}", ir::limits::nesting));
    // The tidy form of a path is the one to show, unless a link makes it lead elsewhere.
    const bool tidies = std::filesystem::equivalent(path, path.lexically_normal(), unreadable) && depth > 0;
    const SourceFile& file =
        model_.sources.emplace_back((tidies ? path.lexically_normal() : path).string(), read_file(path, imported_at));
    for (Syntax& declaration : parse_file(file, errors_)) {
      if (declaration.is(Kind::Import)) {
        errors_.attempt([&] { read(path.parent_path() / declaration.text, declaration.span, depth + 1); });
      } else {
        declarations.push_back(std::move(declaration));
      }
    }
  }

  std::vector<Syntax> declarations;

 private:
  ir::Model& model_;
  ErrorLog& errors_;
  std::set<std::filesystem::path> seen_;
};

bool declares_global(const Syntax& syntax) {
  return syntax.is(Kind::Var) || (syntax.kind >= Kind::Const && syntax.kind <= Kind::Def);
}

bool mentions_every_action(const Syntax& syntax) {
  return syntax.is(Kind::Name, "_") ||
         (syntax.is(Kind::Property) && syntax[0].name() == "step" && !syntax[2].present()) ||
         std::ranges::any_of(syntax.children, mentions_every_action);
}

class Declarer {
 public:
  Declarer(ir::Model& model, const ir::LoadOptions& request, ErrorLog& errors)
      : context_{ir::Builder(model), request.evaluator, errors}, request_(request) {}

  void declare_all(const std::vector<Syntax>& declarations) {
    std::vector<std::string> constants;
    for (const Syntax& syntax : declarations) {
      if (declares_global(syntax)) context_.names.foresee(syntax.word);
      if (syntax.is(Kind::Const)) constants.emplace_back(syntax.name());
      if (syntax.is(Kind::Action)) ++actions_to_come_;
      if (syntax.is(Kind::Property)) order_.emplace(syntax.name(), order_.size());
    }
    account_for_defines(request_, constants);
    // `_` means every action, those declared further down too, so what mentions it waits for them.
    std::vector<std::pair<const Syntax*, Names>> waiting;
    bool afters_wait = false;
    for (const Syntax& syntax : declarations) {
      const bool is_after = syntax.is(Kind::After);
      if (syntax.kind >= Kind::After &&
          ((actions_to_come_ > 0 && mentions_every_action(syntax)) || (is_after && afters_wait))) {
        waiting.emplace_back(&syntax, context_.names);
        afters_wait |= is_after;
      } else {
        try_to_declare(syntax);
      }
    }
    Names all_names = std::move(context_.names);
    for (auto& [syntax, names] : waiting) {
      context_.names = std::move(names);
      try_to_declare(*syntax);
    }
    context_.names = std::move(all_names);
    context_.errors.throw_if_failed();
    finish();
  }

 private:
  ir::Builder& build() { return context_.build; }
  ir::Model& model() const { return context_.model(); }

  void try_to_declare(const Syntax& syntax) {
    context_.may = {};
    if (syntax.is(Kind::Action)) --actions_to_come_;
    if (context_.errors.attempt([&] { declare(syntax); })) return;
    if (declares_global(syntax)) context_.names.give_up_on(syntax.word, false);
    if (syntax.is(Kind::Action)) context_.actions.emplace(syntax.name(), SIZE_MAX);
  }

  void declare(const Syntax& syntax) {
    switch (syntax.kind) {
      case Kind::Const: context_.names.declare_global(syntax.word, constant(syntax)); break;
      case Kind::TypeAlias:
        context_.names.declare_global(syntax.word, lower_type(context_, syntax[0], syntax.name()));
        break;
      case Kind::Enum:
      case Kind::Record: declare_enum_or_record(syntax); break;
      case Kind::Var: declare_variable(syntax); break;
      case Kind::Def: context_.names.declare_global(syntax.word, function(syntax)); break;
      case Kind::Init: declare_init(syntax); break;
      case Kind::Action: declare_action(syntax); break;
      case Kind::After: declare_after(syntax); break;
      case Kind::Fair: model().fairness.push_back(lower_fairness(context_, syntax)); break;
      case Kind::ExpectViolated:
        (syntax.name() == "deadlock" ? model().expected_deadlock : model().expected_errors) = Result::Violated;
        break;
      case Kind::ExpectDisabled: expect_disabled(syntax); break;
      default: declare_property(syntax);
    }
  }

  const Node* constant(const Syntax& syntax) {
    context_.may.must_not_assign = "a constant";
    const Type* type = syntax[0].present() ? lower_type(context_, syntax[0]) : nullptr;
    const Node* value = lower(context_, syntax[1], {type, type != nullptr});
    const auto define = request_.defines.find(std::string(syntax.name()));
    if (type == nullptr) type = inferred_type(context_, *value, false);
    if (define != request_.defines.end()) {
      const std::vector<Syntax> given =
          parse_expressions(model().sources.emplace_back("-D " + define->first, define->second));
      if (given.size() > 1) throw InputError(given[1].span, "expected one value");
      value = lower(context_, given[0], {type, syntax[0].present()});
      // A table with no stated type takes its range from the new values, as it did from the old.
      if (!syntax[0].present() && !type->is_scalar() && convertible(*value->type, *type)) type = value->type;
    }
    Node literal = *build().evaluate(coerce(context_, value, type), request_.evaluator);
    literal.uses_constant = true;
    return build().add(std::move(literal));
  }

  void declare_enum_or_record(const Syntax& syntax) {
    std::map<std::string_view, Span> seen;
    std::vector<std::string> names;
    std::vector<const Type*> fields;
    for (const Syntax& part : syntax.children) {
      if (!seen.emplace(part.name(), part.word).second) fail_redeclared(part.word, seen[part.name()]);
      names.emplace_back(part.name());
      if (syntax.is(Kind::Record)) fields.push_back(lower_finite_type(context_, part[0]));
    }
    if (syntax.is(Kind::Enum) && names.empty()) throw InputError(syntax.span, "an enum needs at least one member");
    const Type* type = syntax.is(Kind::Enum) ? context_.types().new_enum(std::string(syntax.name()), std::move(names))
                                             : context_.types().new_record(std::string(syntax.name()), std::move(names),
                                                                           std::move(fields));
    context_.names.declare_global(syntax.word, ir::Builder::checked(type, syntax.word));
    if (syntax.is(Kind::Enum)) context_.names.declare_members(type);
  }

  void declare_variable(const Syntax& syntax) {
    if (!syntax[0].present()) {
      throw InputError(syntax.word, "a state variable needs a type",
                       fmt::format("as in var {}: 0..9 = …", syntax.name()));
    }
    const Type* type = lower_finite_type(context_, syntax[0]);
    Variable* variable = build().variable(std::string(syntax.name()), type, syntax.word, Variable::Storage::State);
    if (syntax[1].present()) {
      context_.may.must_not_assign = "an initialiser";
      context_.errors.attempt([&] {
        const Node* value = lower_as(context_, syntax[1], type);
        if (value->op == Op::Convert && (*value)[0].is_literal() && type->is_scalar())
          build().evaluate(value, request_.evaluator);
        initialisers_.push_back(
            build().statement(Op::Assign, syntax.span, {build().read(variable, syntax.word), value}));
      });
    } else if (needs_a_choice(*type)) {
      unchosen_.push_back(variable);
    }
    context_.names.declare_global(syntax.word, variable);
    model().state.push_back(variable);
  }

  /// Declares the parameters in the current scope.
  ir::Function* signature(const Syntax& syntax) {
    const bool finite = !syntax.is(Kind::Def);
    ir::Function* function =
        build().function(std::string(syntax.name()), syntax.word, lower_parameters(context_, syntax[0], finite));
    for (const Variable* parameter : function->parameters) {
      if (parameter->observed && !syntax.is(Kind::Action))
        throw InputError(parameter->span, "only an action's parameter can be observed");
    }
    if (syntax[1].present())
      function->result = finite ? lower_finite_type(context_, syntax[1]) : lower_type(context_, syntax[1]);
    context_.may = {.function = function};
    return function;
  }

  const ir::Function* function(const Syntax& syntax) {
    const Names::Scope scope(context_.names);
    ir::Function* function = signature(syntax);
    if (syntax[2].is(Kind::Group)) {
      define(*function, lower_block(context_, syntax[2]));
    } else {
      const Node* value =
          function->result != nullptr ? lower_as(context_, syntax[2], function->result) : lower(context_, syntax[2]);
      function->result = value->type;
      define(*function, build().statement(Op::Return, value->span, {value}));
    }
    if (function->parameters.empty() && function->result != nullptr && !function->has_effects())
      model().observables.push_back(function);
    return function;
  }

  /// The guard and the body.
  std::pair<const Node*, const Node*> guarded_block(const Syntax& syntax) {
    const Node* guard = build().boolean(true, syntax.word);
    context_.may.must_not_assign = "a guard";
    if (syntax[2].present()) context_.errors.attempt([&] { guard = lower_condition(context_, syntax[2]); });
    context_.may.must_not_assign = {};
    return {guard, lower_block(context_, syntax[3])};
  }

  void declare_init(const Syntax& syntax) {
    if (init_ != nullptr) fail_redeclared(syntax.word, init_->span);
    const Names::Scope scope(context_.names);
    init_ = signature(syntax);
    const auto [guard, body] = guarded_block(syntax);
    init_steps_ = {
        build().when(build().test(Op::Not, guard->span, {guard}), build().statement(Op::Discard, guard->span)), body};
  }

  void declare_action(const Syntax& syntax) {
    if (syntax.name() == "_") throw InputError(syntax.word, "'_' stands for any action, and cannot name one");
    if (!action_names_.emplace(syntax.name(), syntax.word).second)
      fail_redeclared(syntax.word, action_names_[syntax.name()]);
    const Names::Scope scope(context_.names);
    ir::Function* effect = signature(syntax);
    context_.actions.emplace(syntax.name(), SIZE_MAX);
    const auto [guard, body] = guarded_block(syntax);
    define(*effect, body);
    context_.actions[syntax.name()] = model().actions.size();
    model().actions.push_back({syntax.text, effect, guard});
  }

  void declare_after(const Syntax& syntax) {
    const Names::Scope scope(context_.names);
    ir::Function* block = build().function("after", syntax.word.through(syntax[0].span));
    const Pattern pattern = lower_pattern(context_, syntax[0], true);
    context_.may = {.old = true, .function = block};
    const Nodes once{lower_block(context_, syntax[1]), build().statement(Op::Return, syntax.span)};
    define(*block, pattern.for_each_match(context_, build().statement(Op::Block, syntax.span, once)));
    for (const size_t action : pattern.actions()) model().actions[action].hooks.push_back(block);
    after_blocks_.push_back(block);
  }

  void expect_disabled(const Syntax& syntax) {
    if (model().expected_disabled.empty()) first_expect_disabled_ = syntax.span;
    for (const ir::Fairness::Alternative& pattern : lower_fairness(context_, syntax).alternatives)
      model().expected_disabled.push_back(pattern);
  }

  void declare_property(const Syntax& syntax) {
    if (syntax.name() == "deadlock" || syntax.name() == "errors") {
      throw InputError(syntax.word, fmt::format("'{}' is the name of a property that is always there", syntax.name()));
    }
    if (!property_names_.emplace(syntax.name(), syntax.word).second)
      fail_redeclared(syntax.word, property_names_[syntax.name()]);
    model().properties.push_back(lower_property(context_, syntax));
  }

  void finish() {
    if (init_ == nullptr) init_ = build().function("", {&model().sources.front(), 0, 0});
    init_->name = "start";
    initialisers_.insert(initialisers_.end(), init_steps_.begin(), init_steps_.end());
    define(*init_, build().statement(Op::Block, init_->span, initialisers_));
    model().starts.push_back({.effect = init_, .guard = build().boolean(true)});
    check_whole_model(context_, after_blocks_, unchosen_);
    context_.errors.throw_if_failed();
    restore_property_order();
    if (!request_.view.empty()) {
      context_.may = {.must_not_assign = "a view"};
      for (const Syntax& part : parse_expressions(model().sources.emplace_back("--view", request_.view))) {
        model().view.push_back(build().returning(part.span.quote(), lower(context_, part)));
      }
    }
    lay_out(model());
    add_vacuity_checks(model(), first_expect_disabled_, request_.evaluator);
  }

  /// Some were lowered late.
  void restore_property_order() {
    std::ranges::stable_sort(model().properties, {},
                             [&](const ir::Property& property) { return order_.at(property.heading.name); });
  }

  Context context_;
  const ir::LoadOptions& request_;
  size_t actions_to_come_ = 0;
  std::map<std::string_view, Span> action_names_;
  std::map<std::string_view, Span> property_names_;
  std::map<std::string_view, size_t> order_;
  Span first_expect_disabled_;
  Nodes initialisers_;
  ir::Function* init_ = nullptr;
  Nodes init_steps_;
  std::vector<const Variable*> unchosen_;
  std::vector<const ir::Function*> after_blocks_;
};

}  // namespace

std::unique_ptr<ir::Model> load(const ir::LoadOptions& request) {
  auto model = std::make_unique<ir::Model>();
  ErrorLog errors;
  Reader reader(*model, errors);
  for (const std::string& path : request.paths) reader.read(path, {});
  errors.throw_if_failed();
  Declarer(*model, request, errors).declare_all(reader.declarations);
  return model;
}

}  // namespace vervet::vet
