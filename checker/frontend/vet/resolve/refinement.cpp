// The other file is a model of its own, which shares no names with ours. It is read, checked and lowered here, because
// only then is it known which variables need a value.
#include "frontend/vet/resolve/refinement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "frontend/vet/lower/time.hpp"
#include "ir/meaning.hpp"
#include "ir/unpack.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

/// An array that an enum indexes is shown with its indices, and written without them.
void drop_indices(Value& value) {
  if (value.kind == Value::Kind::Array) value.keys = nullptr;
  for (Value& item : value.items) drop_indices(item);
}

std::string as_source(const Node& literal) {
  Value value = ir::unpack(*literal.type, packed_form(literal).data());
  drop_indices(value);
  return to_string(value);
}

/// Two files may each have a type of one name, so the name alone does not say how they differ.
std::string with_parts(const Type& type) {
  const Type* innermost = &type;
  while (innermost->element != nullptr) innermost = innermost->element;
  if (innermost->names.empty()) return to_string(type);
  std::vector<std::string> parts = innermost->names;
  for (size_t i = 0; innermost->is(Type::Kind::Record) && i < parts.size(); ++i)
    parts[i] += ": " + with_parts(*innermost->parts[i]);
  return fmt::format("{} {{ {} }}", to_string(type), join(parts));
}

class RefinementResolver final : public Refiner {
 public:
  RefinementResolver(Context& context, const Syntax& declaration, const SourceProvider& provider)
      : context_(context), declaration_(declaration), provider_(provider) {}

  void run() {
    const Syntax& file = declaration_.value();
    const std::filesystem::path path = std::filesystem::path(file.span.file->path()).parent_path() / file.text;
    identity_ = provider_.identity(path);
    path_ = (provider_.identity(path.lexically_normal()) == identity_ ? path.lexically_normal() : path).string();
    provider_.read(path_, file.span);
    for (const Syntax& setting : declaration_.items()) {
      if (!unused_.emplace(plain_name(setting.name()), &setting).second)
        throw InputError(setting.word, fmt::format("'{}' is given twice", setting.name()));
    }
    context_.may = {.must_not_assign = "a 'refines'"};
    refinement_ = {heading_of(context_, declaration_, PropertyKind::Refines), context_.names.qualified(""), file.text};
    Resolution other = resolve({.paths = {path_}, .evaluator = context_.evaluator}, provider_, {}, this);
    // Our types may now include some that it owns, even if it has an error.
    context_.build.model().refined_models.emplace_back(std::move(other.model));
    other.errors.throw_if_failed();
    refinement_.abstract = context_.build.model().refined_models.back();
    context_.program.refinements.push_back(std::move(refinement_));
  }

  const ir::Types& types() const override { return context_.types(); }

  std::optional<Given> constant(const std::string& name, const Syntax& constant, bool is_replaced) override {
    known_.push_back(name);
    if (const Syntax* setting = take_setting(name)) {
      const Syntax& value = setting->value();
      // A name that we lack may be a member of one of its enums.
      const bool is_theirs = value.is(Expression::Name) && !context_.names.is_value(value.name());
      if (is_theirs) return Given{std::string(value.name()), value.span};
      return Given{as_source(*context_.evaluate(resolve_value(context_, value))), value.span};
    }
    // A file that both import has the same constants in both.
    const Symbol* ours = context_.names.find_any_global(name);
    const std::string file = provider_.identity(constant.span.file->path());
    if (is_replaced || file == identity_ || ours == nullptr || ours->literal == nullptr ||
        provider_.identity(ours->name().file->path()) != file)
      return std::nullopt;
    return Given{as_source(*ours->literal), ours->name()};
  }

  void finish(Resolution& other, const Names& names) override {
    ir::Model& abstract = *other.model;
    if (other.program.time.first_use) {
      throw InputError(declaration_.value().span, fmt::format("{} is timed, so it cannot be refined", path_),
                       "check its deadlines with 'within' on this model");
    }
    lower_program(other.program, abstract, context_.evaluator);
    keep_machine_and_fairness(abstract);
    context_.types().share(abstract.types);
    for (const Variable* variable : abstract.state) {
      known_.push_back(variable->name);
      if (!variable->history) other.errors.attempt([&] { refinement_.mapping.push_back(value_of(*variable, names)); });
    }
    if (unused_.empty()) return;
    const Syntax& setting = *unused_.begin()->second;
    const bool is_history = std::ranges::count(known_, unused_.begin()->first) > 0;
    throw InputError(setting.word,
                     is_history ? fmt::format("'{}' is a history variable, and needs no value", setting.name())
                                : fmt::format("{} has no constant or variable '{}'", path_, setting.name()),
                     is_history ? "" : suggest(setting.name(), known_));
  }

 private:
  static void keep_machine_and_fairness(ir::Model& model) {
    model.properties.clear();
    model.predicates.clear();
    model.scenarios.clear();
    for (ir::Action& action : model.actions) {
      std::erase_if(action.hooks,
                    [](const ir::Function* hook) { return std::ranges::any_of(hook->writes, &Variable::history); });
    }
  }

  const Syntax* take_setting(const std::string& name) {
    const auto setting = unused_.extract(name);
    return setting.empty() ? nullptr : setting.mapped();
  }

  const Term* value_of(const Variable& variable, const Names& their_names) {
    const Syntax* setting = take_setting(variable.name);
    const Term* value =
        setting != nullptr ? given_value(setting->value(), variable.type, their_names) : namesake_of(variable);
    bool reads_a_clock = has_clock(*value->type);
    for_each_node_and_callee(context_.lowered(value),
                             [&](const Node& node) { reads_a_clock |= node.type != nullptr && node.type->is_clock; });
    if (reads_a_clock)
      throw InputError(value->span, fmt::format("the value of '{}' cannot depend on a clock", variable.name));
    if (may_mean_the_same(*value->type, *variable.type)) return value;
    throw InputError(
        value->span,
        fmt::format("'{}' has the type {} in {}, and is given {}", variable.name, with_parts(*variable.type), path_,
                    value->type->is(Type::Kind::Integer) ? "an integer" : with_parts(*value->type)),
        fmt::format("write 'with {} = …', with a value of that type, or of one of your own that has the same parts",
                    variable.name));
  }

  /// A value of our own types is matched by meaning. Only one that we cannot express needs the other file's types.
  const Term* given_value(const Syntax& syntax, const Type* type, const Names& their_names) {
    const Term* value = nullptr;
    if (ErrorLog().attempt([&] { value = resolve_value(context_, syntax); })) return value;
    const Names::Visit visit(context_.names, context_.names.current_namespace(), &their_names);
    if (ErrorLog().attempt([&] { value = resolve_value(context_, syntax, {type}); })) return value;
    return resolve_as(context_, syntax, type);
  }

  const Term* namesake_of(const Variable& variable) {
    const Span& span = declaration_.word;
    const Symbol* symbol = context_.names.find_any_global(variable.name);
    if (symbol != nullptr && !symbol->resolved) fail_quietly();
    if (symbol != nullptr && symbol->kind == Symbol::Kind::StateVariable) return context_.read(*symbol, span);
    if (symbol != nullptr && std::ranges::count(context_.build.model().observables, symbol->function) > 0)
      return context_.add({.op = Op::Call, .type = symbol->type, .span = span, .function = symbol->function});
    // The state of a process has no symbol, and a variable may be declared further down.
    const std::vector<Variable*>& state = context_.build.model().state;
    if (const auto ours = std::ranges::find(state, context_.names.qualified(variable.name), &Variable::name);
        ours != state.end())
      return context_.read(*ours, span);
    context_.names.fail_quietly_if_suspected(variable.name);
    throw InputError(
        span, fmt::format("nothing gives a value to '{}', a variable of {}", variable.name, path_),
        fmt::format("write 'with {} = …', or declare a variable or a def of that name above", variable.name));
  }

  Context& context_;
  const Syntax& declaration_;
  const SourceProvider& provider_;
  std::string path_;
  std::string identity_;
  std::map<std::string, const Syntax*> unused_;
  std::vector<std::string> known_;
  Program::Refinement refinement_;
};

}  // namespace

void resolve_refinement(Context& context, const Syntax& declaration, const SourceProvider& provider) {
  RefinementResolver(context, declaration, provider).run();
}

}  // namespace vervet::vet
