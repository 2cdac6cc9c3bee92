#include "reduction/symmetry/instrument.hpp"

#include <map>

#include "ir/builder.hpp"
#include "ir/rewrite.hpp"
#include "reduction/symmetry/loops.hpp"

namespace vervet::symmetry {
namespace {

/// Makes it an error for more than one round of a loop to reach any of the statements that it guards.
class SingleRoundCheck {
 public:
  SingleRoundCheck(ir::Builder& build, const Span& span)
      : build_(build),
        span_(span),
        reached_(build.variable("reached", build.types().boolean(), span, Variable::Storage::Mutable)),
        reached_earlier_(build.variable("reached earlier", build.types().boolean(), span)) {}

  const Node* guard(const Node* statement) const {
    const Node* is_first = build_.test(Op::Not, span_, {build_.read(reached_earlier_, span_)});
    return block({build_.with_text(Op::Assert, span_, "", {is_first}),
                  build_.assign(reached_, build_.boolean(true), span_), statement});
  }

  /// Declares the check's variables around the loop.
  const Node* enclose(Node loop) const {
    loop.args.back() =
        block({build_.binding(Op::Let, reached_earlier_, span_, {build_.read(reached_, span_)}), loop.args.back()});
    return block({build_.binding(Op::Let, reached_, span_, {build_.boolean(false)}), build_.add(std::move(loop))});
  }

 private:
  const Node* block(ir::Nodes statements) const { return build_.statement(Op::Block, span_, std::move(statements)); }

  ir::Builder& build_;
  Span span_;
  const Variable* reached_;
  const Variable* reached_earlier_;
};

/// The rule of a Rewriter.
class Instrumenter {
 public:
  Instrumenter(ir::Model& copy, std::span<const SymmetryBreak> breaks) : build_(copy) {
    for (const SymmetryBreak& found : breaks) {
      breaks_.emplace(found.condition->node, &found);
      for (const Node* addition : found.condition->additions) additions_.emplace(addition, found.span);
    }
  }

  const Node* operator()(const Node& node, ir::Rewriter& rewriter) {
    // A trial would swallow the errors. What it tries is also run for real, and is tested there.
    if (node.op == Op::Trial) return &node;
    const auto found = breaks_.find(&node);
    const Node* result =
        found != breaks_.end() ? with_condition(node, *found->second, rewriter) : rewriter.rewrite_parts(node);
    if (const auto addition = additions_.find(&node); addition != additions_.end()) {
      Node checked = *result;
      for (const Node*& operand : checked.args) operand = required_to_be_small(operand, addition->second);
      result = build_.add(std::move(checked));
    }
    for (const auto& [condition, check] : enclosing_) {
      if (condition->assignments.contains(&node)) result = check->guard(result);
    }
    return result;
  }

 private:
  const Node* with_condition(const Node& node, const SymmetryBreak& found, ir::Rewriter& rewriter) {
    const RuntimeCondition& condition = *found.condition;
    if (is_reduction(node.op)) return without_short_circuit(*rewriter.rewrite_parts(node));
    if (condition.never_fails) return with_dry_run(rewriter.rewrite_parts(node), found);
    if (condition.assignments.empty()) return rewriter.rewrite_parts(node);
    const SingleRoundCheck check(build_, found.span);
    enclosing_.emplace_back(&condition, &check);
    const Node* loop = rewriter.rewrite_parts(node);
    enclosing_.pop_back();
    return check.enclose(*loop);
  }

  /// Turns an `all` or an `any` into a count of the values that would decide it.
  const Node* without_short_circuit(const Node& reduction) {
    const bool is_all = reduction.op == Op::All;
    const Type* integer = build_.types().integer();
    const auto yield_a_count = [&](const Node& node, ir::Rewriter& rewriter) {
      if (node.op != Op::Yield) return node.type == nullptr ? rewriter.rewrite_parts(node) : &node;
      const ir::Nodes choice{node.args[0], build_.integer(is_all ? 0 : 1), build_.integer(is_all ? 1 : 0)};
      return build_.statement(Op::Yield, node.span, {build_.make(Op::Choose, integer, node[0].span, choice)});
    };
    const Node* loops = ir::Rewriter(build_.model(), yield_a_count).rewrite(reduction[0]);
    const Node* count = build_.make(Op::Sum, integer, reduction.span, {loops});
    return build_.make(is_all ? Op::Equal : Op::NotEqual, reduction.type, reduction.span, {count, build_.integer(0)});
  }

  /// Runs all the rounds first, each up to where it would end the loop. Until there, they assign nothing.
  const Node* with_dry_run(const Node* loop, const SymmetryBreak& found) {
    const Span& span = found.span;
    const SingleRoundCheck check(build_, span);
    const Node* end_of_round = build_.statement(Op::Break, span);
    if (found.condition->ends_once) end_of_round = check.guard(end_of_round);
    // In a loop of one round, a `break` serves as `continue`.
    const Variable* once = build_.variable("once", build_.types().range({0, 0}), span);
    Node dry_run = *loop;
    dry_run.args.back() = build_.binding(Op::ForType, once, span, {replace_exits(*loop, end_of_round, build_.model())});
    return build_.statement(Op::Block, span, {check.enclose(std::move(dry_run)), loop});
  }

  const Node* required_to_be_small(const Node* value, const Span& span) {
    const Variable* parameter = build_.variable("value", value->type, span);
    const Node* read = build_.read(parameter, span);
    const Node* is_small = build_.test(Op::And, span,
                                       {build_.test(Op::GreaterEqual, span, {read, build_.integer(INT32_MIN)}),
                                        build_.test(Op::LessEqual, span, {read, build_.integer(INT32_MAX)})});
    ir::Function* check = build_.function("small", span, {parameter});
    check->result = value->type;
    define(*check, build_.statement(Op::Block, span,
                                    {build_.with_text(Op::Assert, span, "", {is_small}),
                                     build_.statement(Op::Return, span, {read})}));
    return build_.call(check, span, {value});
  }

  ir::Builder build_;
  std::map<const Node*, const SymmetryBreak*> breaks_;
  std::map<const Node*, Span> additions_;
  /// The checks of the loops around the node that is being rewritten.
  std::vector<std::pair<const RuntimeCondition*, const SingleRoundCheck*>> enclosing_;
};

}  // namespace

std::shared_ptr<ir::Model> instrument(const ir::Model& model, std::span<const SymmetryBreak> breaks) {
  std::shared_ptr<ir::Model> copy = variant_of(model);
  ir::Rewriter(*copy, Instrumenter(*copy, breaks)).rewrite_model();
  // The starts may tell values apart as they please.
  copy->starts = model.starts;
  return copy;
}

}  // namespace vervet::symmetry
