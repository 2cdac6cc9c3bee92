// A bare name in a pattern is either new, and binds the argument, or a value that the argument must equal. A wrong
// guess changes what is checked without a sign, so a name that could be meant either way is refused. Each meaning can
// also be written out: `let name` always binds, and `(name)` always compares.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <iterator>
#include <set>

#include "frontend/vet/resolve/context.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

/// Names shorter than this resemble too many others for the likeness to mean anything.
constexpr size_t shortest_misspelling = 3;

bool could_be_new(std::string_view name) { return name != "_" && (name[0] < 'A' || name[0] > 'Z'); }

void add_mentions(const Syntax& syntax, std::multiset<std::string_view>& names) {
  if (syntax.is(Expression::Name)) names.insert(syntax.name());
  for (const Syntax& child : syntax.children) add_mentions(child, names);
}

/// The names that the values of a type have.
std::vector<std::string> value_names(const Type& type) {
  std::vector<std::string> names;
  if (type.required()->has_members()) names = type.required()->names;
  if (type.required()->is(Type::Kind::Bool)) names = {"true", "false"};
  if (type.is(Type::Kind::Optional)) names.emplace_back("none");
  return names;
}

class AmbiguityCheck {
 public:
  AmbiguityCheck(Context& context, const Syntax& declaration) : context_(context) {
    add_mentions(declaration.condition(), in_body_);
    add_mentions(declaration.body(), in_body_);
    for (const Syntax& alternative : declaration.pattern().items()) {
      if (arguments_of(alternative).empty()) continue;
      for (const Variable* parameter : action_of(context, alternative).function->parameters)
        plainly_new_.insert(parameter->name);
      for (const Syntax& argument : arguments_of(alternative)) {
        if (argument.is(Part::Binder)) plainly_new_.insert(argument.name());
      }
    }
  }

  void check(const Syntax& alternative) {
    in_alternative_.clear();
    for (const Syntax& argument : arguments_of(alternative)) add_mentions(argument, in_alternative_);
    for (size_t i = 0; i < arguments_of(alternative).size(); ++i) {
      const Syntax& argument = arguments_of(alternative)[i];
      if (argument.is(Expression::Name) && could_be_new(argument.name()))
        check_name(argument.word, *action_of(context_, alternative).function->parameters[i]);
    }
  }

 private:
  void check_name(const Span& word, const Variable& parameter) const {
    const Names& names = context_.names;
    const std::string_view name = word.text();
    const Type* type = parameter.type->required();
    const Symbol* value = names.find_value(name);
    if (value != nullptr && value->kind == Symbol::Kind::Local) return;
    const Symbol* member = type->has_members() ? names.find_part(type, name) : nullptr;
    if (member != nullptr && (value == nullptr || value->type->required() != type)) {
      if (name == parameter.name) fail_ambiguous(word, *member, "member", fmt::format("{}.{}", type->name, name));
      return;
    }
    // What a file's importer declares later cannot be meant here.
    const Symbol* later = names.declared_later(name);
    if (value == nullptr && later != nullptr && later->name().file == word.file) value = later;
    if (value != nullptr && value->kind == Symbol::Kind::Constant)
      fail_ambiguous(word, *value, "constant", fmt::format("({})", name));
    if (value != nullptr && value->kind == Symbol::Kind::StateVariable) {
      if (context_.may.old) fail_ambiguous(word, *value, "variable", fmt::format("old({})", name));
      throw InputError(word, fmt::format("this must be a constant, but it depends on '{}'", name),
                       "if a new name is meant, choose another name");
    }
    if (names.is_value(name) || plainly_new_.contains(name)) return;

    const Symbol* def = names.find_global(name, Symbol::Kind::Function);
    if (def != nullptr && def->function->parameters.empty() && can_equal(*def, *parameter.type))
      fail_ambiguous(word, *def, "function", fmt::format("{}()", name));
    if (const std::string guess = guess_at_slip(name, *parameter.type); !guess.empty()) {
      throw InputError(
          word, fmt::format("'{}' would be a new name, and match every value of {}", name, to_string(*parameter.type)),
          fmt::format("{} If a new name is meant, write 'let {}'", guess, name));
    }
  }

  /// `comparison` is how to write the other meaning.
  [[noreturn]] static void fail_ambiguous(const Span& word, const Symbol& other, std::string_view what,
                                          const std::string& comparison) {
    throw InputError(word,
                     fmt::format("'{}' could be a new name, or the {} declared at {}", word.text(), what,
                                 to_string(other.name().location())),
                     fmt::format("choose another name, or write {} to compare with it", comparison));
  }

  bool can_equal(const Symbol& symbol, const Type& type) const {
    return symbol.type != nullptr && context_.types().join(symbol.type, &type) != nullptr;
  }

  /// Says what a new name may be a slip for. A name that is used again is given more credit than one that is not.
  std::string guess_at_slip(std::string_view name, const Type& type) const {
    const size_t length = count_characters(name);
    std::vector<std::string> candidates = value_names(type);
    std::vector<std::string> look_new;
    if (type.required()->has_members())
      std::ranges::copy_if(type.required()->names, std::back_inserter(look_new), could_be_new);
    if (in_body_.contains(name) || in_alternative_.count(name) > 1)
      return length >= shortest_misspelling ? suggest(name, look_new) : "";

    if (length >= shortest_misspelling) {
      for (const Symbol* symbol : context_.names.in_scope()) {
        const bool is_fixed = symbol->kind == Symbol::Kind::Constant || symbol->kind == Symbol::Kind::Local;
        if (is_fixed && can_equal(*symbol, type) && !in_alternative_.contains(symbol->name().text()))
          candidates.emplace_back(symbol->name().text());
      }
      std::ranges::sort(candidates);
    }
    if (std::string guess = suggest(name, candidates); !guess.empty()) return guess;

    // Where members look like new names, any word may be a member that was renamed or removed.
    const auto is_word = [](const std::string& member) { return count_characters(member) > 1; };
    const bool stands_apart =
        (length == 1 && std::ranges::all_of(look_new, is_word)) || boost::iequals(name, type.required()->name);
    if (look_new.empty() || stands_apart) return "";
    return fmt::format("the members are {}.", in_words(type.required()->names));
  }

  Context& context_;
  /// The names of the actions' own parameters, and those that have a `let`.
  std::set<std::string_view> plainly_new_;
  std::multiset<std::string_view> in_body_;
  std::multiset<std::string_view> in_alternative_;
};

}  // namespace

bool binds_a_name(const Context& context, const Syntax& argument) {
  if (!argument.is(Expression::Name)) return argument.is(Part::Binder);
  return could_be_new(argument.name()) && !context.names.is_value(argument.name());
}

void refuse_ambiguous_names(Context& context, const Syntax& declaration) {
  AmbiguityCheck ambiguity(context, declaration);
  for (const Syntax& alternative : declaration.pattern().items()) ambiguity.check(alternative);
}

}  // namespace vervet::vet
