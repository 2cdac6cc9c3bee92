#include "reduction/symmetry/instrument.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/variant.hpp"
#include "reduction/symmetry/loops.hpp"

namespace vervet::symmetry {
namespace {

/// Lets only one round of a loop pass.
class Turnstile {
 public:
  Turnstile(ir::Builder& build, const Span& span)
      : build_(build),
        span_(span),
        passed_(build.variable("passed", build.types().boolean(), span, Variable::Storage::Mutable)),
        passed_before_(build.variable("passed before", build.types().boolean(), span)) {}

  const Node* before(const Node* statement) const {
    const Node* is_first = build_.test(Op::Not, span_, {build_.read(passed_before_, span_)});
    return block({build_.with_text(Op::Assert, span_, "", {is_first}),
                  build_.statement(Op::Assign, span_, {build_.read(passed_, span_), build_.boolean(true)}), statement});
  }

  const Node* around(Node loop) const {
    loop.args.back() =
        block({build_.binding(Op::Let, passed_before_, span_, {build_.read(passed_, span_)}), loop.args.back()});
    return block({build_.binding(Op::Let, passed_, span_, {build_.boolean(false)}), build_.add(std::move(loop))});
  }

 private:
  const Node* block(ir::Nodes statements) const { return build_.statement(Op::Block, span_, std::move(statements)); }

  ir::Builder& build_;
  Span span_;
  const Variable* passed_;
  const Variable* passed_before_;
};

class Instrumenter {
 public:
  Instrumenter(ir::Model& copy, std::span<const Objection> objections) : build_(copy) {
    for (const Objection& objection : objections) {
      objections_.emplace(objection.proviso->node, &objection);
      for (const Node* addition : objection.proviso->additions) additions_.emplace(addition, objection.span);
    }
  }

  const ir::Function* rewrite(const ir::Function* function) {
    const auto [known, is_new] = functions_.emplace(function, nullptr);
    if (is_new) {
      ir::Function& copy = build_.model().functions.emplace_back(*function);
      known->second = &copy;
      copy.body = rewrite(function->body);
      if (copy.body == function->body) known->second = function;
    }
    return known->second;
  }

  const Node* rewrite(const Node* node) {
    // A trial would swallow the errors. What it tries is also run for real, and is tested there.
    if (node->op == Op::Trial) return node;
    const auto found = objections_.find(node);
    const Node* result = found != objections_.end() ? with_proviso(*node, *found->second) : rewrite_parts(node);
    for (const auto& [proviso, turnstile] : open_) {
      if (proviso->assignments.contains(node)) result = turnstile->before(result);
    }
    return result;
  }

 private:
  const Node* rewrite_parts(const Node* node) {
    ir::Nodes args;
    for (const Node* argument : node->args) args.push_back(rewrite(argument));
    if (const auto addition = additions_.find(node); addition != additions_.end()) {
      for (const Node*& operand : args) operand = required_to_be_small(operand, addition->second);
    }
    const ir::Function* function = node->function != nullptr ? rewrite(node->function) : nullptr;
    if (args == node->args && function == node->function) return node;
    Node copy = *node;
    copy.args = std::move(args);
    copy.function = function;
    return &build_.model().nodes.emplace_back(std::move(copy));
  }

  const Node* with_proviso(const Node& node, const Objection& objection) {
    const Proviso& proviso = *objection.proviso;
    if (is_reduction(node.op)) return without_short_circuit(*rewrite_parts(&node));
    if (proviso.never_fails) return with_rehearsal(rewrite_parts(&node), objection);
    if (proviso.assignments.empty()) return rewrite_parts(&node);
    const Turnstile turnstile(build_, objection.span);
    open_.emplace_back(&proviso, &turnstile);
    const Node* loop = rewrite_parts(&node);
    open_.pop_back();
    return turnstile.around(*loop);
  }

  /// Counts the values that would decide an `all` or an `any`.
  const Node* without_short_circuit(const Node& reduction) {
    const bool is_all = reduction.op == Op::All;
    const Node* count =
        build_.make(Op::Sum, build_.types().integer(), reduction.span, {counting(reduction[0], !is_all)});
    return build_.make(is_all ? Op::Equal : Op::NotEqual, reduction.type, reduction.span, {count, build_.integer(0)});
  }

  const Node* counting(Node statement, bool truth) {
    for (const Node*& part : statement.args) {
      if (statement.op == Op::Yield) {
        part = build_.make(Op::Choose, build_.types().integer(), part->span,
                           {part, build_.integer(truth ? 1 : 0), build_.integer(truth ? 0 : 1)});
      } else if (part->type == nullptr) {
        part = counting(*part, truth);
      }
    }
    return build_.add(std::move(statement));
  }

  /// Runs all the rounds first, each up to where it would end the loop. Until there, they assign nothing.
  const Node* with_rehearsal(const Node* loop, const Objection& objection) {
    const Span& span = objection.span;
    const Turnstile turnstile(build_, span);
    const Node* end_of_round = build_.statement(Op::Break, span);
    if (objection.proviso->ends_once) end_of_round = turnstile.before(end_of_round);
    Node rehearsal = *loop;
    rehearsal.args.back() = build_.binding(Op::ForType, build_.variable("once", build_.types().range({0, 0}), span),
                                           span, {replacing_exits(*loop->args.back(), end_of_round, false)});
    return build_.statement(Op::Block, span, {turnstile.around(std::move(rehearsal)), loop});
  }

  const Node* replacing_exits(Node statement, const Node* replacement, bool in_inner_loop) {
    if (is_exit(statement, in_inner_loop)) return replacement;
    for (const Node*& part : statement.args) {
      if (part->type == nullptr) part = replacing_exits(*part, replacement, in_inner_loop || is_loop(statement.op));
    }
    return build_.add(std::move(statement));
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
  std::map<const Node*, const Objection*> objections_;
  std::map<const Node*, Span> additions_;
  std::map<const ir::Function*, const ir::Function*> functions_;
  /// Of the loops around the node in hand.
  std::vector<std::pair<const Proviso*, const Turnstile*>> open_;
};

}  // namespace

std::shared_ptr<ir::Model> instrument(const ir::Model& model, std::span<const Objection> objections) {
  std::shared_ptr<ir::Model> copy = variant_of(model);
  Instrumenter instrumenter(*copy, objections);
  for (ir::Action& action : copy->actions) {
    action.guard = instrumenter.rewrite(action.guard);
    action.effect = instrumenter.rewrite(action.effect);
    for (const ir::Function*& hook : action.hooks) hook = instrumenter.rewrite(hook);
  }
  for (ir::Predicate& predicate : copy->predicates) predicate.function = instrumenter.rewrite(predicate.function);
  return copy;
}

}  // namespace vervet::symmetry
