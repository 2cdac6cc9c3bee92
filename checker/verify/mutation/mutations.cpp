// The operators follow the selective set of Offutt, Lee, Rothermel, Untch and Zapf (1996): relations, arithmetic and
// logic, with constants that are off by one and statements that are dropped.
#include "verify/mutation/mutations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>
#include <set>
#include <utility>

#include "ir/analysis/bounds.hpp"
#include "ir/builder.hpp"
#include "ir/rewrite.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

struct OperatorSwap {
  Op from;
  std::string_view written;
  Op to;
  /// Empty for the language's own sign for equality.
  std::string_view replacement;
};

constexpr auto operator_swaps = std::to_array<OperatorSwap>({
    {Op::Equal, "==", Op::NotEqual, "!="},    {Op::Equal, "=", Op::NotEqual, "!="},
    {Op::Equal, "===", Op::NotEqual, "!=="},  {Op::NotEqual, "!==", Op::Equal, "==="},
    {Op::NotEqual, "!=", Op::Equal, ""},      {Op::Less, "<", Op::LessEqual, "<="},
    {Op::Less, "<", Op::GreaterEqual, ">="},  {Op::LessEqual, "<=", Op::Less, "<"},
    {Op::LessEqual, "<=", Op::Greater, ">"},  {Op::Greater, ">", Op::GreaterEqual, ">="},
    {Op::Greater, ">", Op::LessEqual, "<="},  {Op::GreaterEqual, ">=", Op::Greater, ">"},
    {Op::GreaterEqual, ">=", Op::Less, "<"},  {Op::Add, "+", Op::Subtract, "-"},
    {Op::Add, "+=", Op::Subtract, "-="},      {Op::Add, "++", Op::Subtract, "--"},
    {Op::Subtract, "-", Op::Add, "+"},        {Op::Subtract, "-=", Op::Add, "+="},
    {Op::Subtract, "--", Op::Add, "++"},      {Op::Minimum, "min", Op::Maximum, "max"},
    {Op::Maximum, "max", Op::Minimum, "min"},
});

bool has_text(const Span& span) { return span.begin < span.end; }

bool is_inside(const Span& part, const Span& whole) {
  return part.file == whole.file && has_text(part) && whole.begin <= part.begin && part.end <= whole.end;
}

/// Whether the code after this condition may use names that it binds, and so cannot do without it.
bool binds_names(const Node& condition) {
  if (condition.op == Op::IsMember) return !condition.text.empty();
  if (condition.op == Op::And)
    return std::ranges::any_of(condition.args, [](const Node* part) { return binds_names(*part); });
  // These are the forms of a test that uses earlier names, and of one that keeps its subject in a variable.
  if (condition.op == Op::LetIn) return binds_names(condition[1]);
  return condition.op == Op::Any && !condition.text.empty();
}

/// The text, in brackets unless it is one name, number, element or field.
std::string as_operand(const Span& span) {
  const bool is_simple = std::ranges::all_of(span.text(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c > 127 || std::string_view("_.[]").find(static_cast<char>(c)) != std::string::npos;
  });
  return is_simple ? std::string(span.text()) : fmt::format("({})", span.text());
}

/// Whether an operand is a constant that lowering made up, and gave the span of something else: `-x` becomes `0 - x`.
bool is_made_up(const Node& parent, size_t index) {
  const Node& node = parent[index];
  if (!node.is_literal()) return false;
  if (parent.op == Op::ForRange) return index == 2;
  const bool has_same_text = node.span.begin == parent.span.begin && node.span.end == parent.span.end;
  return node.span.text() == "-" || (has_same_text && parent.op != Op::Yield && parent.op != Op::Return);
}

/// What is known of the code around a node.
struct Context {
  /// The text to quote when what changes is too short to recognise, as a number is.
  Span phrase;
  /// Whether the value is assigned or returned.
  bool is_stored = false;
  /// Whether it goes into a collection whose type was made to fit, so that another value might not.
  bool is_fitted = false;
  /// Whether a clock is compared with it.
  bool is_duration = false;
};

bool compares_a_clock(const Node& node) {
  return ir::is_comparison(node.op) && (node[0].type->required()->is_clock || node[1].type->required()->is_clock);
}

/// Whether the two differ only where their operands are equal, as `<` and `<=` do.
bool have_same_direction(Op a, Op b) {
  const auto is_upper_bound = [](Op op) { return op == Op::Less || op == Op::LessEqual; };
  return !ir::is_equality(a) && is_upper_bound(a) == is_upper_bound(b);
}

class MutationGenerator {
 public:
  explicit MutationGenerator(ir::Model& model) : build_(model), dialect_(model.dialect) {
    for (const ir::Action& action : model.actions) time_unit_ = std::max(time_unit_, action.traits.duration);
  }

  void visit_guard(const Node& guard) {
    // A front end may have joined the user's guard to conditions of its own, which have no text.
    if (!has_text(guard.span) && (guard.op == Op::And || guard.op == Op::Or)) {
      for (const Node* part : guard.args) visit_guard(*part);
      return;
    }
    drop_whole(guard, "the guard");
    visit(guard, {guard.span});
  }

  void visit(const Node& node, Context context) {
    if (node.op == Op::Assert || node.op == Op::Assume || node.op == Op::Mark) return;
    if (!visited_.insert(&node).second) return;
    const bool is_phrase = ir::is_comparison(node.op) || node.type == nullptr;
    if (is_phrase || !is_inside(node.span, context.phrase)) context.phrase = node.span;
    if (has_text(node.span)) mutate_node(node, context);
    for (size_t i = 0; i < node.args.size(); ++i) {
      if (!is_made_up(node, i)) visit(node[i], context_of(node, i, context));
    }
  }

  std::vector<Mutation> take_mutations() { return std::move(found_); }

 private:
  static Context context_of(const Node& parent, size_t index, const Context& outer) {
    const Node& node = parent[index];
    const bool passes_on = parent.op == Op::Convert ||
                           ((parent.op == Op::Choose || parent.op == Op::LetIn) && index > 0) || parent.op == Op::Make;
    const bool stores =
        (parent.op == Op::Assign && index == 1) || parent.op == Op::Return || (parent.op == Op::Push && index == 1);
    const bool is_collection = node.type != nullptr && node.type->element != nullptr && !node.type->is(Kind::Optional);
    const bool is_used_as_it_is = parent.op == Op::Contains || parent.op == Op::Subset || parent.op == Op::Length ||
                                  parent.op == Op::ForEach || parent.op == Op::Let || parent.op == Op::Index ||
                                  ir::is_comparison(parent.op);
    const bool is_scalar_test = ir::is_comparison(parent.op) || (parent.op == Op::Index && index == 1);
    Context inner{outer.phrase, stores || (passes_on && outer.is_stored),
                  is_collection ? outer.is_fitted || is_used_as_it_is : outer.is_fitted && !is_scalar_test};
    inner.is_duration = compares_a_clock(parent) || (outer.is_duration && (passes_on || ir::is_arithmetic(parent.op)));
    if (parent.op == Op::If || ir::is_loop(parent.op)) inner.phrase = node.span;
    if (parent.op == Op::ForRange && index < 2) {
      const auto [first, last] = std::minmax(
          {parent.args[0], parent.args[1]}, [](const Node* a, const Node* b) { return a->span.begin < b->span.begin; });
      const bool both_are_written =
          has_text(first->span) && first->span.file == last->span.file && first->span.end < last->span.begin;
      if (both_are_written) inner.phrase = first->span.through(last->span);
    }
    return inner;
  }

  void mutate_node(const Node& node, const Context& context) {
    if (ir::is_comparison(node.op) || (ir::is_arithmetic(node.op) && !context.is_fitted)) swap_operator(node, context);
    if (node.is_literal() && !context.is_fitted) change_literal(node, context);
    if (is_written_junction(node)) {
      for (const Node* part : node.args) drop_condition(*part, node.op == Op::And, "the condition");
    }
    if (node.op == Op::Not && is_inside(node[0].span, node.span) && node[0].span.begin > node.span.begin) {
      add(node, node.args[0], node.span, as_operand(node[0].span), node.span);
    }
    // A Discard that has text is an assumption of Murphi's, and no wait.
    if (node.op == Op::If && node[2].op == Op::Discard && !has_text(node[2].span)) drop_whole(node[0], "the condition");
    if (node.op == Op::If || node.op == Op::Choose) negate(node[0], node.span);
    if (node.op == Op::Assign || node.op == Op::Push || node.op == Op::Remove) drop_statement(node);
    if (node.op == Op::Assign) add_one(node[1], node.span);
    if (node.op == Op::Return && !node.args.empty()) add_one(node[0], node.span);
    if (node.op == Op::Block) {
      if (has_text(node.operator_span)) drop_statement(node);
      for (const Node* part : node.args) {
        if (part->op == Op::Call && part->has_effects) drop_statement(*part);
      }
    }
  }

  const Node* with_op(const Node& node, Op op) {
    Node copy = node;
    copy.op = op;
    return build_.add(std::move(copy));
  }

  void swap_operator(const Node& node, const Context& context) {
    for (const OperatorSwap& swap : operator_swaps) {
      if (swap.from != node.op || swap.written != node.operator_span.text()) continue;
      if (time_unit_ > 1 && compares_a_clock(node) && have_same_direction(swap.from, swap.to)) continue;
      const std::string_view text = swap.replacement.empty() ? dialect_.equal : swap.replacement;
      add(node, with_op(node, swap.to), node.operator_span, std::string(text), context.phrase);
    }
  }

  void change_literal(const Node& node, const Context& context) {
    const ir::Type& type = *node.type;
    const std::string_view text = node.span.text();
    if (type.is(Kind::Integer)) {
      // A clock can be set only to 0.
      if (type.is_clock && !context.is_duration) return;
      const bool is_number = text == std::to_string(node.number);
      const int64_t difference = context.is_duration ? time_unit_ : 1;
      for (const Op op : {Op::Add, Op::Subtract}) {
        // A value outside its type would be refused, not checked.
        const auto value = ir::calculate(op, node.number, difference);
        if (!value || !type.values.contains(*value)) continue;
        add(node, build_.make(Op::Literal, &type, node.span, {}, *value), node.span,
            is_number ? std::to_string(*value)
                      : fmt::format("({} {} {})", as_operand(node.span), op == Op::Add ? '+' : '-', difference),
            context.phrase);
      }
    } else if (context.is_stored && type.is(Kind::Bool) && boost::iequals(text, node.number != 0 ? "true" : "false")) {
      add(node, build_.boolean(node.number == 0, node.span), node.span, node.number != 0 ? "false" : "true",
          context.phrase);
    } else if (context.is_stored && type.is(Kind::Enum) && text == type.names[static_cast<size_t>(node.number)] &&
               type.count > 1) {
      const size_t next = static_cast<size_t>(node.number + 1) % type.names.size();
      add(node, build_.make(Op::Literal, &type, node.span, {}, static_cast<int64_t>(next)), node.span, type.names[next],
          context.phrase);
    } else if (context.is_stored && type.is(Kind::Variant)) {
      change_member(node, context);
    }
  }

  /// A member without fields becomes the next such member.
  void change_member(const Node& node, const Context& context) {
    const ir::Type& type = *node.type;
    const size_t member = get_bits(node.packed.data(), 0, type.header_bits());
    if (node.span.text() != type.names[member]) return;
    for (size_t step = 1; step < type.parts.size(); ++step) {
      const size_t next = (member + step) % type.parts.size();
      if (!type.parts[next]->parts.empty()) continue;
      return add(node, build_.literal(&type, {next}, node.span), node.span, type.names[next], context.phrase);
    }
  }

  void negate(const Node& condition, const Span& whole) {
    const Op op = condition.op;
    const bool has_own_mutants = ir::is_comparison(op) || op == Op::Not || op == Op::And || op == Op::Or;
    if (has_own_mutants || binds_names(condition) || condition.is_literal() || !is_inside(condition.span, whole) ||
        condition.span.begin == whole.begin)
      return;
    add(condition, build_.test(Op::Not, condition.span, {&condition}), condition.span,
        std::string(dialect_.negation) + as_operand(condition.span), condition.span);
  }

  /// Makes a stored integer off by one, unless it has a constant of its own for that.
  void add_one(const Node& stored, const Span& statement) {
    const Node& value = unconverted(stored);
    if (!value.type->is(Kind::Integer) || !stored.type->required()->is(Kind::Integer) || value.is_literal() ||
        !is_inside(value.span, statement) || value.span.begin == statement.begin ||
        (ir::is_arithmetic(value.op) && std::ranges::any_of(value.args, &Node::is_literal)))
      return;
    const Node* more = build_.arithmetic(Op::Add, value.span, &value, build_.integer(1));
    add(stored, build_.convert(more, stored.type), value.span, as_operand(value.span) + " + 1", statement);
  }

  void drop_condition(const Node& condition, bool neutral, std::string_view what) {
    if (condition.is_literal() || binds_names(condition)) return;
    record({{{&condition, build_.boolean(neutral, condition.span)}},
            condition.span,
            neutral ? "true" : "false",
            fmt::format("{} `{}` is dropped", what, condition.span.quote())});
  }

  /// Drops what a step waits for. The parts of an `and` are dropped one at a time instead.
  void drop_whole(const Node& condition, std::string_view what) {
    if (condition.op != Op::And || !is_written_junction(condition)) drop_condition(condition, true, what);
  }

  void drop_statement(const Node& node) {
    // A channel's wait is a statement of its own, which stays.
    if ((node.op == Op::Push || node.op == Op::Remove) && node[0].type->is_channel()) {
      const std::string limit = node.op == Op::Push ? fmt::format("< {}", node[0].type->length) : "> 0";
      return record({{{&node, build_.statement(Op::Block, node.span)}},
                     node.span,
                     fmt::format("await len({}) {}", node[0].span.text(), limit),
                     fmt::format("`{}` waits, but changes nothing", node.span.quote())});
    }
    record({{{&node, build_.statement(Op::Block, node.span)}},
            node.span,
            "",
            fmt::format("`{}` is dropped", node.span.quote())});
  }

  void add(const Node& site, const Node* replacement, const Span& span, std::string text, Span phrase) {
    constexpr uint32_t longest_phrase = 80;
    if (!is_inside(span, phrase) || phrase.end - phrase.begin > longest_phrase)
      phrase = is_inside(span, site.span) ? site.span : span;
    const SourceFile edited("", std::string(Span{span.file, phrase.begin, span.begin}.text()) + text +
                                    std::string(Span{span.file, span.end, phrase.end}.text()));
    const std::string after = Span{&edited, 0, static_cast<uint32_t>(edited.text().size())}.quote();
    record({{{&site, replacement}}, span, std::move(text), fmt::format("`{}` becomes `{}`", phrase.quote(), after)});
  }

  void record(Mutation mutation) {
    if (has_text(mutation.span)) found_.push_back(std::move(mutation));
  }

  ir::Builder build_;
  const ir::Dialect& dialect_;
  /// Time passes in steps of this, so a mutant cannot show a smaller change to a duration.
  int64_t time_unit_ = 1;
  std::set<const Node*> visited_;
  std::vector<Mutation> found_;
};

/// The nodes of the actions that stand for this text.
ir::Nodes integers_written_at(const ir::Model& model, const Span& span) {
  ir::Nodes found;
  const auto note = [&](const Node& node) {
    if (node.type != nullptr && node.type->is(Kind::Integer) && is_inside(node.span, span) &&
        is_inside(span, node.span))
      found.push_back(&node);
  };
  for (const ir::Action& action : model.actions) {
    for_each_node_and_callee(*action.guard, note);
    for_each_node_and_callee(*action.effect->body, note);
  }
  return found;
}

/// An action has steps only for the values that its ranges can reach. A mutant that went further would lack the steps
/// that make it differ, so it is left out.
void drop_mutations_past_end(const ir::Model& model, const Span& end, bool is_last, std::vector<Mutation>& mutations) {
  const ir::Nodes written = integers_written_at(model, end);
  if (written.empty()) return;
  std::set<const Node*> parts;
  for (const Node* node : written) for_each_node_and_callee(*node, [&](const Node& part) { parts.insert(&part); });
  ir::Interval reach = close_bounds_of(*written[0]);
  for (const Node* node : written) reach = reach.hull(close_bounds_of(*node));
  const auto goes_further = [&](const Node* changed) {
    const ir::Interval bounds = close_bounds_of(*changed);
    return is_last ? bounds.high > reach.high : bounds.low < reach.low;
  };
  std::erase_if(mutations, [&](const Mutation& mutation) {
    const auto is_part = [&](const auto& replacement) { return parts.contains(replacement.first); };
    return std::ranges::any_of(mutation.replacements, is_part) &&
           std::ranges::any_of(integers_written_at(*make_mutant(model, mutation), end), goes_further);
  });
}

}  // namespace

bool is_written_junction(const Node& node) {
  constexpr std::array<std::string_view, 6> signs{"and", "or", "&", "|", "&&", "||"};
  return (node.op == Op::And || node.op == Op::Or) && std::ranges::count(signs, node.operator_span.text()) > 0;
}

std::vector<Mutation> list_mutations(ir::Model& model) {
  MutationGenerator generator(model);
  std::vector<const ir::Function*> roots;
  for (const ir::Action& action : model.actions) {
    generator.visit_guard(*action.guard);
    roots.push_back(action.effect);
    add_callees(*action.guard, roots);
  }
  for (const ir::Function* function : with_callees(roots)) generator.visit(*function->body, {});

  std::vector<Mutation> found = generator.take_mutations();
  const auto key = [](const Mutation& mutation) {
    return std::tie(mutation.span.file->path(), mutation.span.begin, mutation.span.end, mutation.text);
  };
  std::ranges::stable_sort(found, {}, key);
  std::vector<Mutation> mutations;
  for (Mutation& mutation : found) {
    if (!mutations.empty() && key(mutations.back()) == key(mutation)) {
      mutations.back().replacements.merge(mutation.replacements);
    } else {
      mutations.push_back(std::move(mutation));
    }
  }
  for (const auto& [first, last] : model.choice_ranges) {
    drop_mutations_past_end(model, first, false, mutations);
    drop_mutations_past_end(model, last, true, mutations);
  }
  return mutations;
}

std::shared_ptr<ir::Model> make_mutant(const ir::Model& original, const Mutation& mutation) {
  std::shared_ptr<ir::Model> mutant = ir::variant_of(original);
  mutant->has_sound_bounds = false;
  bool is_replacing = false;
  const auto replace_site = [&](const ir::Node& node, ir::Rewriter& rewriter) {
    // The replacement may hold the site itself, and calls that must now lead to the copy of a recursive function.
    const auto site = mutation.replacements.find(&node);
    if (site == mutation.replacements.end() || std::exchange(is_replacing, true)) return rewriter.rewrite_parts(node);
    const ir::Node* replacement = rewriter.rewrite(*site->second);
    is_replacing = false;
    return replacement;
  };
  // A property that calls a faulty function is misled by it, just as it would be by a fault in the source.
  ir::Rewriter(*mutant, replace_site).rewrite_model();
  return mutant;
}

}  // namespace vervet
