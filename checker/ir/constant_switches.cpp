// The condition is weakened until it reads no state, by assuming of each test of the state that it goes the way that
// is asked for. What is left is a constant.
#include "ir/constant_switches.hpp"

#include <algorithm>
#include <map>

namespace vervet::ir {
namespace {

class Weakener {
 public:
  Weakener(Builder& build, std::span<const Variable* const> parameters) : build_(build) {
    for (const Variable* parameter : parameters) known_[parameter] = Source::Arguments;
  }

  /// A condition that reads no state, and is true whenever `node` has the value `truth`.
  const Node* can_be(const Node* node, bool truth) {
    if (++size_ > max_size) return build_.boolean(true);
    const Op op = node->op;
    if (op == Op::Not) return can_be(node->args[0], !truth);
    if (op == Op::Old) return can_be(node->args[0], truth);
    if (op == Op::LetIn && source_of(*node) == Source::State) return can_be(node->args[1], truth);
    if (op == Op::And || op == Op::Or || op == Op::Implies) {
      // In `SIZE > 1 and (EXTRA implies …)` the first operand is a claim about the constants, and no switch.
      if (op == Op::And && !truth && std::ranges::any_of(node->args, &Node::is_literal)) return build_.boolean(true);
      Nodes operands;
      for (const Node* operand : node->args)
        operands.push_back(can_be(operand, truth != (op == Op::Implies && operands.empty())));
      return join((op == Op::And) == truth ? Op::And : Op::Or, operands);
    }
    if (op == Op::Choose) {
      return join(Op::Or, {join(Op::And, {can_be(node->args[0], true), can_be(node->args[1], truth)}),
                           join(Op::And, {can_be(node->args[0], false), can_be(node->args[2], truth)})});
    }
    if (op == (truth ? Op::Any : Op::All)) return can_yield(node->args[0], truth);
    if (op == Op::Call && node->function->body->op == Op::Return) return can_return(*node, truth);
    if (op == Op::Took && truth && node->number >= 0)
      return build_.boolean(!build_.model().actions[static_cast<size_t>(node->number)].is_switched_off);
    if (needs_less_than_nothing(*node, truth)) return build_.boolean(false);
    if (source_of(*node) != Source::Constants) return build_.boolean(true);
    return truth ? node : build_.negation(node);
  }

  /// Whether `condition` is true for some value of a loop's variable.
  const Node* for_some(Op loop, const Variable* variable, Nodes head, const Node* condition) {
    if (condition->is_literal() && (loop == Op::ForType || condition->number == 0)) return condition;
    head.push_back(build_.statement(Op::Yield, {}, {condition}));
    return build_.test(Op::Any, {}, {build_.binding(loop, variable, {}, std::move(head))});
  }

 private:
  /// What a value is worked out from. A mixture counts as the greatest of its parts.
  enum class Source : uint8_t { Arguments, Constants, State };
  /// Functions that call each other can be exponentially large when written out.
  static constexpr int max_size = 10'000;

  Source source_of(const Node& node) const {
    Source source = node.uses_constant || node.is_literal() ? Source::Constants : Source::Arguments;
    std::set<const Variable*> bound_inside;
    for_each_node(node, [&](const Node& part) {
      const bool reads_step =
          part.op == Op::Old || part.op == Op::Took || part.op == Op::Argument || part.op == Op::Result;
      if (reads_step || (part.function != nullptr && !part.function->reads.empty())) source = Source::State;
      if (part.op != Op::Read) {
        bound_inside.insert(part.variable);
      } else if (!bound_inside.contains(part.variable)) {
        const auto known = known_.find(part.variable);
        source = std::max(source, known != known_.end() ? known->second : Source::State);
      }
    });
    return source;
  }

  /// Whether a count must be below a limit that constants have set to 0, as in `crashes < MAX_CRASHES`. Other tests
  /// that the types decide are no switches, because `x > MAX` stays false for every MAX if x is a `0..MAX`.
  bool needs_less_than_nothing(const Node& node, bool truth) const {
    if (!is_ordering(node.op)) return false;
    const bool left_is_less = (node.op == Op::Less || node.op == Op::LessEqual) == truth;
    const bool is_strict = (node.op == Op::Less || node.op == Op::Greater) == truth;
    const Node& limit = node[left_is_less ? 1 : 0];
    if (!limit.uses_constant || source_of(limit) != Source::Constants) return false;
    const int64_t least = bounds_of(node[left_is_less ? 0 : 1]).low;
    const int64_t most = bounds_of(limit).high;
    return least >= 0 && most <= 0 && (is_strict || most < least);
  }

  /// An And or an Or, without the operands that are literals.
  const Node* join(Op op, Nodes operands) {
    const auto decides = [&](const Node* operand) {
      return operand->is_literal() && (operand->number != 0) == (op == Op::Or);
    };
    if (std::ranges::any_of(operands, decides)) return build_.boolean(op == Op::Or);
    std::erase_if(operands, [](const Node* operand) { return operand->is_literal(); });
    return build_.test(op, {}, std::move(operands));
  }

  const Node* can_yield(const Node* statement, bool truth) {
    const Nodes& parts = statement->args;
    if (statement->op == Op::Yield) return can_be(parts[0], truth);
    if (statement->op == Op::Let) return build_.boolean(false);
    if (statement->op == Op::If) {
      return join(Op::Or, {join(Op::And, {can_be(parts[0], true), can_yield(parts[1], truth)}),
                           join(Op::And, {can_be(parts[0], false), can_yield(parts[2], truth)})});
    }
    if (statement->op == Op::Block) {
      Nodes ways;
      for (const Node* part : parts) ways.push_back(can_yield(part, truth));
      return join(Op::Or, ways);
    }
    if (!is_loop(statement->op) || statement->op == Op::While) return build_.boolean(true);
    const Nodes head(parts.begin(), parts.end() - 1);
    const bool reads_state =
        std::ranges::any_of(head, [&](const Node* part) { return source_of(*part) == Source::State; });
    known_[statement->variable] = reads_state ? Source::State : Source::Arguments;
    const Node* body = can_yield(parts.back(), truth);
    return reads_state ? body : for_some(statement->op, statement->variable, head, body);
  }

  const Node* can_return(const Node& call, bool truth) {
    std::vector<Source> sources;
    for (const Node* argument : call.args) sources.push_back(source_of(*argument));
    std::vector<const Variable*> parameters;
    Nodes arguments;
    for (size_t i = 0; i < sources.size(); ++i) {
      known_[call.function->parameters[i]] = sources[i];
      if (sources[i] == Source::State) continue;
      parameters.push_back(call.function->parameters[i]);
      arguments.push_back(call.args[i]);
    }
    const Node* body = can_be(call.function->body->args[0], truth);
    if (body->is_literal()) return body;
    return build_.call(build_.returning(call.function->name, body, parameters), call.span, arguments);
  }

  Builder& build_;
  std::map<const Variable*, Source> known_;
  int size_ = 0;
};

}  // namespace

bool constants_rule_out(const Node* condition, bool truth, std::span<const Variable* const> parameters, Builder& build,
                        const Evaluator& evaluator) {
  Weakener weakener(build, parameters);
  const Node* possible = weakener.can_be(condition, truth);
  for (const Variable* parameter : parameters) possible = weakener.for_some(Op::ForType, parameter, {}, possible);
  try {
    return build.evaluate(possible, evaluator)->number == 0;
  } catch (const InputError&) {
    // A test of the state may have been all that kept this error from happening.
    return false;
  }
}

}  // namespace vervet::ir
