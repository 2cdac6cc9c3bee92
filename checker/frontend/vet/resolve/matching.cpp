// `match` and `is`. Both become a test of the member, and a Let for each name that is bound to a field.
//
// An `and` stays one flat list of conditions, so that the code generator, `mutate` and the search for triggers can
// still take it apart. Each later operand therefore has its own Lets, which evaluate the subject again. Where a call in
// the condition assigns state, that could give another value, so there the test keeps its subject in a variable.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "frontend/vet/resolve/payloads.hpp"
#include "ir/limits.hpp"
#include "ir/variant.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

/// `Ack(i)` in an arm, or after `is`.
struct MemberPattern {
  size_t member = 0;
  /// The variable that each field is bound to, or null.
  std::vector<const Variable*> names;
};

const Term* require_enum(const Term* subject) {
  if (!subject->type->required()->has_members()) fail_type(*subject, "an enum");
  return subject;
}

/// A name that looks like a value would match every value, which is not what its writer meant.
const Variable* resolve_binder(Context& context, const Syntax& binder, const Type* type) {
  const std::string_view name = binder.name();
  if (name == "_") return nullptr;
  const bool is_member = type->required()->has_members() && context.names.find_part(type->required(), name) != nullptr;
  if (is_member || (name[0] >= 'A' && name[0] <= 'Z')) {
    throw InputError(binder.span,
                     fmt::format("'{}' looks like a value, and a field can only be given a new name", name),
                     "choose a name that starts with a small letter, and compare it afterwards");
  }
  const Variable* variable = context.build.variable(std::string(name), type, binder.word);
  context.names.declare_local(binder, variable);
  return variable;
}

/// Declares the names in the current scope.
MemberPattern resolve_member_pattern(Context& context, const Syntax& syntax, const Type* type) {
  if (syntax.base().present() && named_type(context, syntax.base()) != type)
    throw InputError(syntax.base().span, fmt::format("expected a member of {}", type->name));
  if (syntax.name() == "_" && context.names.find_part(type, "_") == nullptr)
    throw InputError(syntax.span, "'_' is not a member", "the arm for all other members is written else => …");
  MemberPattern pattern{context.names.part(type, syntax.word).index};
  const SyntaxList binders = syntax.items();
  if (binders.empty()) return pattern;
  const Type* payload = type->is(Type::Kind::Variant) ? type->parts[pattern.member] : nullptr;
  if (payload == nullptr || payload->parts.empty())
    throw InputError(syntax.span, fmt::format("'{}' has no fields", syntax.name()), "leave out the brackets");
  if (binders.size() != payload->parts.size()) {
    throw InputError(
        syntax.span,
        fmt::format("'{}' has {}, and this names {}", payload->name, counted(payload->parts.size(), "field"),
                    binders.size()),
        fmt::format("write {}({}), with _ for a field that is not needed", payload->name, join(payload->names)));
  }
  for (const Syntax& binder : binders)
    pattern.names.push_back(resolve_binder(context, binder, payload->parts[pattern.names.size()]));
  return pattern;
}

std::string names_bound_by(const MemberPattern& pattern) {
  std::vector<std::string> names;
  for (const Variable* name : pattern.names) {
    if (name != nullptr) names.push_back(name->name);
  }
  return join(names);
}

const Term* member_test(Context& context, const Term* subject, const MemberPattern& pattern, const Span& span) {
  const Type* type = subject->type->required();
  const auto member = static_cast<int64_t>(pattern.member);
  if (type->is(Type::Kind::Enum)) {
    const Term* value = context.literal(context.build.make(Op::Literal, type, {}, {}, member));
    return context.test(Term::Kind::Equality, Op::Equal, span, {subject, value});
  }
  return context.add({.op = Op::IsMember,
                      .type = context.types().boolean(),
                      .span = span,
                      .operands = {subject},
                      .number = member,
                      .text = names_bound_by(pattern)});
}

const Term* let_of(Context& context, const Variable* variable, const Term* value) {
  return context.add({.op = Op::Let, .span = variable->span, .operands = {value}, .variable = variable});
}

Terms lets_for(Context& context, const Term* subject, const MemberPattern& pattern) {
  Terms lets;
  for (size_t i = 0; i < pattern.names.size(); ++i) {
    const Variable* name = pattern.names[i];
    if (name == nullptr) continue;
    const int64_t field = first_field_of(*subject->type->required(), pattern.member) + static_cast<int64_t>(i);
    lets.push_back(let_of(
        context, name,
        context.add(
            {.op = Op::Payload, .type = name->type, .span = name->span, .operands = {subject}, .number = field})));
  }
  return lets;
}

/// The Let of a new variable that keeps the subject's value.
const Term* keep_subject(Context& context, const Term* subject, Variable::Storage storage) {
  return let_of(context, context.build.variable(subject->span.quote(), subject->type, subject->span, storage), subject);
}

/// One operand of an `and`. It has a pattern if it is an `is`, and `term` is then the subject.
struct Conjunct {
  const Term* term = nullptr;
  Span span;
  std::optional<MemberPattern> pattern;
};

Conjunct resolve_subject_and_pattern(Context& context, const Syntax& test) {
  const Term* subject = resolve_value(context, test.value());
  if (test.value().is(Expression::Name, "none")) return {context.literal(context.build.boolean(false, test.span))};
  require_enum(subject);
  return {subject, test.span, resolve_member_pattern(context, test.pattern(), subject->type->required())};
}

void add_conjuncts(Context& context, const Syntax& syntax, std::vector<Conjunct>& conjuncts) {
  if (!syntax.is(Expression::Is) && binds_names(syntax)) {
    for (const Syntax& operand : syntax.items()) add_conjuncts(context, operand, conjuncts);
    return;
  }
  conjuncts.push_back(syntax.is(Expression::Is) ? resolve_subject_and_pattern(context, syntax)
                                                : Conjunct{resolve_condition(context, syntax)});
}

/// The test of an `is`. Its Lets are added to `lets`.
const Term* binding_test(Context& context, const Conjunct& is, bool keeps_subject, Terms& lets) {
  const Term* subject = is.term;
  const Term* keep = nullptr;
  if (keeps_subject && !names_bound_by(*is.pattern).empty()) {
    keep = keep_subject(context, subject, Variable::Storage::Mutable);
    subject = context.read(keep->variable, subject->span);
  }
  std::ranges::copy(lets_for(context, subject, *is.pattern), std::back_inserter(lets));
  const Term* test = member_test(context, subject, *is.pattern, is.span);
  if (keep == nullptr) return test;
  const Term* steps = context.statement(Op::Block, is.span, {keep, context.statement(Op::Yield, is.span, {test})});
  return context.add({.op = Op::Any, .type = test->type, .span = is.span, .operands = {steps}, .text = test->text});
}

/// The arms of a `match` before it is known what they do.
class Arms {
 public:
  Arms(Context& context, const Syntax& match)
      : context_(context),
        match_(match),
        arms_(match.items()),
        keep_(keep_subject(context, require_enum(resolve_required(context, match.value())), Variable::Storage::Fixed)),
        subject_(context.read(keep_->variable, match.value().span)),
        patterns_(arms_.size()) {
    if (arms_.size() > ir::limits::chain) {
      throw InputError(match.word,
                       fmt::format("this has more arms than the limit of {}", with_commas(ir::limits::chain)),
                       "look the values up in a constant array");
    }
  }

  const SyntaxList& syntax() const { return arms_; }

  /// Runs `resolve` with the arm's names in scope.
  template <class Resolve>
  const Term* inside(size_t arm, const Resolve& resolve) {
    const Names::Scope scope(context_.names);
    if (const Syntax& pattern = arms_[arm].get().pattern(); pattern.present())
      patterns_[arm] = resolve_member_pattern(context_, pattern, subject_->type);
    return resolve();
  }

  /// Chooses among the arms' statements with If, or among their values with Choose.
  const Term* select(Op op, const Terms& bodies) const {
    check_coverage();
    const Term* rest = nullptr;
    for (size_t arm = bodies.size(); arm-- > 0;) {
      const Term* body = with_lets(context_, lets_for(context_, subject_, patterns_[arm]), bodies[arm]);
      // A test has no text of its own, because there is no way to write a change to it.
      rest = rest == nullptr ? body
                             : context_.operation(op, body->type, match_.span,
                                                  {member_test(context_, subject_, patterns_[arm], {}), body, rest});
    }
    if (rest->type == nullptr) return context_.statement(Op::Block, match_.span, {keep_, rest});
    return context_.add({.op = Op::LetIn,
                         .type = rest->type,
                         .span = match_.span,
                         .operands = {keep_->operands[0], rest},
                         .variable = keep_->variable});
  }

 private:
  void check_coverage() const {
    const Type& type = *subject_->type;
    std::vector<const Syntax*> arm_of(type.names.size());
    for (size_t i = 0; i < arms_.size(); ++i) {
      const Syntax& arm = arms_[i];
      if (arm.pattern().present()) {
        const Syntax* earlier = std::exchange(arm_of[patterns_[i].member], &arm);
        if (earlier == nullptr) continue;
        throw InputError(arm.pattern().span, "this arm cannot be reached",
                         fmt::format("the arm at {} already takes '{}'; remove one, or change their order",
                                     to_string(earlier->span.location()), arm.pattern().name()));
      }
      if (std::ranges::count(arm_of, nullptr) == 0)
        throw InputError(arm.word, "this arm cannot be reached", "the arms above take every member; remove it");
      std::ranges::replace(arm_of, nullptr, &arm);
    }
    constexpr size_t most_listed = 8;
    std::vector<std::string> missing;
    for (size_t member = 0; member < arm_of.size(); ++member) {
      if (arm_of[member] == nullptr) missing.push_back(type.names[member]);
    }
    if (missing.empty()) return;
    if (const size_t count = missing.size(); count > most_listed) {
      missing.resize(most_listed - 1);
      missing.push_back(fmt::format("{} more", count - missing.size()));
    }
    throw InputError(match_.word.through(match_.value().span), fmt::format("this has no arm for {}", in_words(missing)),
                     "give each member an arm, or end with else => …");
  }

  Context& context_;
  const Syntax& match_;
  SyntaxList arms_;
  const Term* keep_;
  const Term* subject_;
  std::vector<MemberPattern> patterns_;
};

}  // namespace

const Term* resolve_match_statement(Context& context, const Syntax& syntax) {
  Arms arms(context, syntax);
  Terms bodies;
  for (const Syntax& arm : arms.syntax())
    bodies.push_back(arms.inside(bodies.size(), [&] { return resolve_block(context, arm.body()); }));
  return arms.select(Op::If, bodies);
}

const Term* resolve_match_value(Context& context, const Syntax& syntax, Expected expected) {
  Arms arms(context, syntax);
  SyntaxList written;
  for (const Syntax& arm : arms.syntax()) written.emplace_back(arm.value());
  Terms values = resolve_alike(context, written, expected, [&](size_t arm, Expected hint) {
    return arms.inside(arm, [&] { return resolve_value(context, written[arm], hint); });
  });
  unify(context, values, expected);
  return arms.select(Op::Choose, values);
}

const Term* resolve_is(Context& context, const Syntax& syntax) {
  const Names::Scope scope(context.names);
  return resolve_binding_condition(context, syntax).test;
}

bool binds_names(const Syntax& condition) {
  if (condition.is(Expression::Is))
    return std::ranges::any_of(condition.pattern().items(), [](const Syntax& name) { return name.name() != "_"; });
  return condition.is(Expression::Binary, "and") && std::ranges::any_of(condition.items(), binds_names);
}

Condition resolve_binding_condition(Context& context, const Syntax& syntax) {
  std::vector<Conjunct> conjuncts;
  add_conjuncts(context, syntax, conjuncts);
  const auto assigns = [&](const Conjunct& conjunct) { return context.lowered(conjunct.term).has_effects; };
  const bool keeps_subjects = binds_names(syntax) && std::ranges::any_of(conjuncts, assigns);
  Condition condition;
  Terms tests;
  for (const Conjunct& conjunct : conjuncts) {
    const Terms earlier = condition.lets;
    const Term* test =
        conjunct.pattern ? binding_test(context, conjunct, keeps_subjects, condition.lets) : conjunct.term;
    tests.push_back(with_lets(context, earlier, test));
  }
  condition.test = tests.size() == 1
                       ? tests[0]
                       : context.test(Term::Kind::Operation, Op::And, syntax.span, std::move(tests), syntax.word);
  return condition;
}

Condition resolve_binding_head(Context& context, const Syntax& syntax) {
  Condition condition{context.literal(context.build.boolean(true, syntax.span))};
  context.attempt(syntax, [&] { condition = resolve_binding_condition(context, syntax); });
  return condition;
}

const Term* with_lets(Context& context, const Terms& lets, const Term* code) {
  if (lets.empty()) return code;
  if (code->type == nullptr) {
    Terms steps = lets;
    steps.push_back(code);
    return context.statement(Op::Block, code->span, std::move(steps));
  }
  std::set<const Variable*> needed;
  const auto note_reads = [&](const Term* term) {
    for_each_node(context.lowered(term), [&](const Node& node) { needed.insert(node.variable); });
  };
  note_reads(code);
  for (size_t i = lets.size(); i-- > 0;) {
    const Term& let = *lets[i];
    if (!needed.contains(let.variable)) continue;
    note_reads(let.operands[0]);
    code = context.add({.op = Op::LetIn,
                        .type = code->type,
                        .span = code->span,
                        .operands = {let.operands[0], code},
                        .variable = let.variable});
  }
  return code;
}

const Term* resolve_quantified_condition(Context& context, const Syntax& syntax, Terms& loops,
                                         const std::function<const Term*(const Syntax&)>& resolve_rest) {
  if (!binds_names(syntax)) return resolve_rest(syntax);
  Term all{.op = Op::And, .type = context.types().boolean(), .span = syntax.span};
  if (!syntax.is(Expression::Is)) {
    for (const Syntax& operand : syntax.items())
      all.operands.push_back(resolve_quantified_condition(context, operand, loops, resolve_rest));
    all.is_temporal = std::ranges::any_of(all.operands, &Term::is_temporal);
    return context.add(std::move(all));
  }
  const Condition is = resolve_binding_condition(context, syntax);
  all.operands.push_back(is.test);
  for (const Term* let : is.lets) {
    loops.push_back(
        context.add({.kind = Term::Kind::Loop, .op = Op::ForType, .span = let->span, .variable = let->variable}));
    all.operands.push_back(
        context.test(Term::Kind::Equality, Op::Equal, let->span, {let->operands[0], context.read(let->variable, {})}));
  }
  return context.add(std::move(all));
}

}  // namespace vervet::vet
