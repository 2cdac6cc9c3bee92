// The operators follow the selective set of Offutt, Lee, Rothermel, Untch and Zapf (1996): relations, arithmetic and
// logic, with constants that are off by one and statements that are dropped.
#include "verify/mutation/mutations.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cctype>

#include "ir/builder.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

using ir::Node;
using ir::Op;
using Kind = ir::Type::Kind;

struct Swap {
  Op from;
  std::string_view written;
  Op to;
  std::string_view replacement;
};

constexpr std::array swaps{Swap{Op::Equal, "==", Op::NotEqual, "!="},   Swap{Op::Equal, "=", Op::NotEqual, "!="},
                           Swap{Op::NotEqual, "!=", Op::Equal, "=="},   Swap{Op::Less, "<", Op::LessEqual, "<="},
                           Swap{Op::Less, "<", Op::GreaterEqual, ">="}, Swap{Op::LessEqual, "<=", Op::Less, "<"},
                           Swap{Op::LessEqual, "<=", Op::Greater, ">"}, Swap{Op::Greater, ">", Op::GreaterEqual, ">="},
                           Swap{Op::Greater, ">", Op::LessEqual, "<="}, Swap{Op::GreaterEqual, ">=", Op::Greater, ">"},
                           Swap{Op::GreaterEqual, ">=", Op::Less, "<"}, Swap{Op::Add, "+", Op::Subtract, "-"},
                           Swap{Op::Add, "+=", Op::Subtract, "-="},     Swap{Op::Subtract, "-", Op::Add, "+"},
                           Swap{Op::Subtract, "-=", Op::Add, "+="}};

bool is_murphi(const Span& span) { return boost::iends_with(span.file->path(), ".m"); }

bool is_inside(const Span& part, const Span& whole) {
  return part.file == whole.file && part.begin < part.end && whole.begin <= part.begin && part.end <= whole.end;
}

/// The sign that is written between two operands, past any brackets and comments. Nodes that a front end makes up
/// have none.
Span operator_between(const Span& left, const Span& right) {
  if (left.file == nullptr || left.file != right.file || left.begin == left.end || left.end >= right.begin) return {};
  const std::string_view gap = Span{left.file, left.end, right.begin}.text();
  for (size_t at = gap.find_first_not_of(" \t\n()"); at < gap.size(); at = gap.find_first_not_of(" \t\n()", at)) {
    const std::string_view rest = gap.substr(at);
    const bool is_block = rest.starts_with("/*");
    if (!is_block && !rest.starts_with(is_murphi(left) ? "--" : "//")) {
      const size_t length = std::min({rest.size(), rest.find_first_of(" \t\n()/", 1), rest.find("--", 1)});
      return {left.file, left.end + static_cast<uint32_t>(at), left.end + static_cast<uint32_t>(at + length)};
    }
    at += std::min(rest.size(), rest.find(is_block ? "*/" : "\n", 2)) + (is_block ? 2 : 1);
  }
  return {};
}

/// The text, in brackets unless it is one name, number, element or field.
std::string as_operand(const Span& span) {
  const bool is_simple = std::ranges::all_of(span.text(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c > 127 || std::string_view("_.[]").find(static_cast<char>(c)) != std::string::npos;
  });
  return is_simple ? std::string(span.text()) : fmt::format("({})", span.text());
}

/// Whether an operand is a constant that stands at the text of something else, as the zero that `-x` is taken from.
bool is_made_up(const Node& parent, size_t index) {
  const Node& node = parent[index];
  if (!node.is_literal()) return false;
  if (parent.op == Op::ForRange) return index == 2;
  const bool has_same_text = node.span.begin == parent.span.begin && node.span.end == parent.span.end;
  return node.span.text() == "-" || (has_same_text && parent.op != Op::Yield && parent.op != Op::Return);
}

/// What is known of the code around a node.
struct Setting {
  /// The text to quote with a change of something as short as a number.
  Span phrase;
  /// Whether the value is assigned or returned.
  bool is_stored = false;
  /// Whether it goes into a collection whose type was made to fit, so that another value might not.
  bool is_fitted = false;
};

class Planter {
 public:
  explicit Planter(ir::Model& model) : build_(model) {}

  void visit_guard(const Node& guard) {
    if (!guard.is_literal() && !(guard.op == Op::And && is_written_out(guard)))
      drop_condition(guard, true, "the guard");
    visit(guard, {guard.span});
  }

  void visit(const Node& node, Setting setting) {
    if (node.op == Op::Assert || node.op == Op::Assume || !visited_.insert(&node).second) return;
    const bool is_phrase = ir::is_comparison(node.op) || node.type == nullptr;
    if (is_phrase || !is_inside(node.span, setting.phrase)) setting.phrase = node.span;
    if (node.span.begin < node.span.end) plant(node, setting);
    for (size_t i = 0; i < node.args.size(); ++i) {
      if (!is_made_up(node, i)) visit(node[i], setting_of(node, i, setting));
    }
  }

  std::vector<Mutation> found;

 private:
  static Setting setting_of(const Node& parent, size_t index, const Setting& outer) {
    const Node& node = parent[index];
    const bool passes_on = parent.op == Op::Convert || (parent.op == Op::Choose && index > 0) || parent.op == Op::Make;
    const bool stores =
        (parent.op == Op::Assign && index == 1) || parent.op == Op::Return || (parent.op == Op::Push && index == 1);
    const bool is_collection = node.type != nullptr && node.type->element != nullptr && !node.type->is(Kind::Optional);
    const bool is_used_as_it_is = parent.op == Op::Contains || parent.op == Op::Subset || parent.op == Op::Length ||
                                  parent.op == Op::ForEach || parent.op == Op::Let || parent.op == Op::Index ||
                                  ir::is_comparison(parent.op);
    const bool is_scalar_test = ir::is_comparison(parent.op) || (parent.op == Op::Index && index == 1);
    Setting inner{outer.phrase, stores || (passes_on && outer.is_stored),
                  is_collection ? outer.is_fitted || is_used_as_it_is : outer.is_fitted && !is_scalar_test};
    if (parent.op == Op::If || ir::is_loop(parent.op)) inner.phrase = node.span;
    if (parent.op == Op::ForRange && index < 2) {
      const auto [first, last] = std::minmax(
          {parent.args[0], parent.args[1]}, [](const Node* a, const Node* b) { return a->span.begin < b->span.begin; });
      if (!operator_between(first->span, last->span).text().empty()) inner.phrase = first->span.through(last->span);
    }
    return inner;
  }

  void plant(const Node& node, const Setting& setting) {
    if (ir::is_comparison(node.op) || (ir::is_arithmetic(node.op) && !setting.is_fitted)) swap_operator(node, setting);
    if (node.is_literal() && !setting.is_fitted) change_literal(node, setting);
    switch (node.op) {
      case Op::And:
      case Op::Or:
        if (!is_written_out(node)) break;
        for (const Node* part : node.args) drop_condition(*part, node.op == Op::And, "the condition");
        break;
      case Op::Not:
        if (is_inside(node[0].span, node.span) && node[0].span.begin > node.span.begin)
          add(node, node.args[0], node.span, as_operand(node[0].span), node.span);
        break;
      case Op::If:
      case Op::Choose: negate(node[0], node.span); break;
      case Op::Assign:
        drop_statement(node);
        add_one(node[1], node.span);
        break;
      case Op::Return:
        if (!node.args.empty()) add_one(node[0], node.span);
        break;
      case Op::Push:
      case Op::Remove: drop_statement(node); break;
      case Op::Block:
        for (const Node* part : node.args) {
          if (part->op == Op::Call && part->has_effects) drop_statement(*part);
        }
        break;
      default: break;
    }
  }

  /// Whether the user wrote this `and` or `or`. `x in 1..3` is lowered to one too.
  static bool is_written_out(const Node& junction) {
    const auto lacks_sign = [](const Node* left, const Node* right) {
      constexpr std::array<std::string_view, 6> signs{"and", "or", "&", "|", "&&", "||"};
      return std::ranges::count(signs, operator_between(left->span, right->span).text()) == 0;
    };
    return junction.args.size() > 1 && std::ranges::adjacent_find(junction.args, lacks_sign) == junction.args.end();
  }

  const Node* with_op(const Node& node, Op op) {
    Node copy = node;
    copy.op = op;
    return build_.add(std::move(copy));
  }

  void swap_operator(const Node& node, const Setting& setting) {
    const Span sign = operator_between(node[0].span, node[1].span);
    for (const Swap& swap : swaps) {
      if (swap.from != node.op || swap.written != sign.text()) continue;
      const std::string_view text = swap.to == Op::Equal && is_murphi(sign) ? "=" : swap.replacement;
      add(node, with_op(node, swap.to), sign, std::string(text), setting.phrase);
    }
    const bool is_minimum = node.op == Op::Minimum;
    if ((is_minimum || node.op == Op::Maximum) && node.span.text().starts_with(is_minimum ? "min(" : "max(")) {
      add(node, with_op(node, is_minimum ? Op::Maximum : Op::Minimum),
          {node.span.file, node.span.begin, node.span.begin + 3}, is_minimum ? "max" : "min", setting.phrase);
    }
  }

  void change_literal(const Node& node, const Setting& setting) {
    const ir::Type& type = *node.type;
    const std::string_view text = node.span.text();
    if (type.is(Kind::Integer)) {
      const bool is_number = text == std::to_string(node.number);
      for (const Op op : {Op::Add, Op::Subtract}) {
        // A value outside its type would be refused, not checked.
        const auto value = ir::calculate(op, node.number, 1);
        if (!value || !type.values.contains(*value)) continue;
        add(node, build_.make(Op::Literal, &type, node.span, {}, *value), node.span,
            is_number ? std::to_string(*value)
                      : fmt::format("({} {} 1)", as_operand(node.span), op == Op::Add ? '+' : '-'),
            setting.phrase);
      }
    } else if (setting.is_stored && type.is(Kind::Bool) && boost::iequals(text, node.number != 0 ? "true" : "false")) {
      add(node, build_.boolean(node.number == 0, node.span), node.span, node.number != 0 ? "false" : "true",
          setting.phrase);
    } else if (setting.is_stored && type.is(Kind::Enum) && text == type.names[static_cast<size_t>(node.number)] &&
               type.count > 1) {
      const size_t next = static_cast<size_t>(node.number + 1) % type.names.size();
      add(node, build_.make(Op::Literal, &type, node.span, {}, static_cast<int64_t>(next)), node.span, type.names[next],
          setting.phrase);
    }
  }

  void negate(const Node& condition, const Span& whole) {
    const Op op = condition.op;
    const bool has_own_mutants = ir::is_comparison(op) || op == Op::Not || op == Op::And || op == Op::Or;
    if (has_own_mutants || condition.is_literal() || !is_inside(condition.span, whole) ||
        condition.span.begin == whole.begin)
      return;
    add(condition, build_.test(Op::Not, condition.span, {&condition}), condition.span,
        (is_murphi(whole) ? "!" : "not ") + as_operand(condition.span), condition.span);
  }

  /// For a stored integer that has no constant of its own to be off by one.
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
    if (condition.is_literal()) return;
    record({&condition, build_.boolean(neutral, condition.span), condition.span, neutral ? "true" : "false",
            fmt::format("{} `{}` is dropped", what, condition.span.quote())});
  }

  void drop_statement(const Node& node) {
    record({&node, build_.statement(Op::Block, node.span), node.span, "",
            fmt::format("`{}` is dropped", node.span.quote())});
  }

  void add(const Node& site, const Node* replacement, const Span& span, std::string text, Span phrase) {
    constexpr uint32_t longest_phrase = 80;
    if (!is_inside(span, phrase) || phrase.end - phrase.begin > longest_phrase)
      phrase = is_inside(span, site.span) ? site.span : span;
    const SourceFile edited("", std::string(Span{span.file, phrase.begin, span.begin}.text()) + text +
                                    std::string(Span{span.file, span.end, phrase.end}.text()));
    const std::string after = Span{&edited, 0, static_cast<uint32_t>(edited.text().size())}.quote();
    record({&site, replacement, span, std::move(text), fmt::format("`{}` becomes `{}`", phrase.quote(), after)});
  }

  void record(Mutation mutation) {
    if (mutation.span.begin < mutation.span.end) found.push_back(std::move(mutation));
  }

  ir::Builder build_;
  std::set<const Node*> visited_;
};

}  // namespace

std::vector<Mutation> list_mutations(ir::Model& model) {
  Planter planter(model);
  std::vector<const ir::Function*> roots;
  for (const ir::Action& action : model.actions) {
    planter.visit_guard(*action.guard);
    roots.push_back(action.effect);
    add_callees(*action.guard, roots);
  }
  for (const ir::Function* function : with_callees(roots)) planter.visit(*function->body, {});

  std::vector<Mutation> mutations = std::move(planter.found);
  const auto key = [](const Mutation& mutation) {
    return std::tie(mutation.span.file->path(), mutation.span.begin, mutation.span.end, mutation.text);
  };
  std::ranges::sort(mutations, {}, key);
  mutations.erase(std::ranges::unique(mutations, {}, key).begin(), mutations.end());
  return mutations;
}

}  // namespace vervet
