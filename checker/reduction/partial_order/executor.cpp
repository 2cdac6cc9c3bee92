// Steps, calls and statements.
#include "reduction/partial_order/executor.hpp"

#include <ranges>
#include <utility>

#include "ir/choices.hpp"

namespace vervet::partial_order {

using ir::Node;
using ir::Op;

void Executor::run_step(const ir::Action& action, size_t index, uint64_t list) {
  action_ = index;
  is_in_effect_ = false;
  share_ = ir::count_outcomes(*action.effect);
  choice_ = list % share_;
  bind_arguments(*action.effect, list);
  if (!holds(*action.guard)) path_.end_as(Path::End::Disabled);
  if (precision_ >= Precision::Guard) path_.end_as(Path::End::Unknown);
  is_in_effect_ = true;
  if (run(*action.effect->body) != Flow::Return && action.effect->result != nullptr) path_.end_as(Path::End::Failed);
  if (choice_ != 0) path_.end_as(Path::End::Disabled);
  for (const ir::Function* hook : action.hooks) call(*hook, {});
}

bool Executor::proceed() {
  constexpr size_t first_forks = 4;
  // The executor recurses, and a chain of calls may be longer than the stack allows.
  constexpr unsigned deepest_call = 16;
  if (--work_left_ < 0 || depth_ > deepest_call ||
      (precision_ == Precision::FirstForks && path_.forks() >= first_forks))
    path_.end_as(Path::End::Unknown);
  return !path_.has_ended();
}

Symbolic Executor::any_of(const ir::Type& type) {
  if (type.is_dense_optional())
    return Symbolic::within({0, static_cast<int64_t>(low_bits(std::min<uint64_t>(type.bits, 63)))});
  return Symbolic::within(type.is_scalar() ? type.values : ir::Interval{});
}

Symbolic Executor::value_at(const ir::Type& type, uint64_t rank) {
  return is_followed(type) ? Symbolic::constant(type.bias() + static_cast<int64_t>(rank)) : any_of(type);
}

void Executor::bind_arguments(const ir::Function& function, uint64_t list) {
  for (const ir::Variable* parameter : function.parameters | std::views::reverse) {
    arguments_[parameter] = value_at(*parameter->type, list % parameter->type->count);
    locals_[parameter] = {arguments_[parameter], {}};
    list /= parameter->type->count;
  }
}

Executor::Local Executor::local_for(const ir::Variable& variable, const Node& value) {
  using Storage = ir::Variable::Storage;
  const bool is_constant = variable.storage == Storage::Fixed && value.is_literal() && !is_followed(*value.type);
  if (variable.storage == Storage::Reference || is_constant) return {{}, locate(value)};
  return {evaluate(value), {}};
}

void Executor::enter(const ir::Function& function, std::span<const Node* const> arguments,
                     const std::function<void()>& body) {
  // Each local has one value here, so two calls of one function cannot be in progress.
  if (function.recursive) path_.end_as(Path::End::Unknown);
  if (!function.written_references.empty()) path_.may_fail();
  std::vector<Local> given;
  for (size_t i = 0; i < arguments.size(); ++i) given.push_back(local_for(*function.parameters[i], *arguments[i]));
  // A function may share its parameters with its caller, as a guard does with its action.
  const auto swap_parameters = [&] {
    for (size_t i = 0; i < given.size(); ++i) std::swap(locals_[function.parameters[i]], given[i]);
  };
  swap_parameters();
  ++depth_;
  body();
  --depth_;
  swap_parameters();
}

Symbolic Executor::call(const ir::Function& function, std::span<const Node* const> arguments) {
  enter(function, arguments, [&] {
    if (run(*function.body) != Flow::Return && function.result != nullptr) path_.end_as(Path::End::Failed);
  });
  return returned_;
}

Symbolic Executor::reduce(const Node& node) {
  const Reduction outer = std::exchange(reduction_, {node.op});
  const Flow flow = run(node[0]);
  const Reduction inner = std::exchange(reduction_, outer);
  if (flow == Flow::Return || flow == Flow::Break) path_.end_as(Path::End::Unknown);
  if (node.op == Op::All || node.op == Op::Any)
    return Symbolic::constant((flow == Flow::Decided) == (node.op == Op::Any) ? 1 : 0);
  if (node.op == Op::Sum) return Symbolic::within(inner.sum);
  path_.may_fail();
  return any_of(*node.type);
}

Executor::Flow Executor::yield(const Node& value) {
  if (reduction_.is_split) {
    const bool decides =
        reduction_.op == Op::Sum ? shows(value[0], value[1].number != 0) : shows(value, reduction_.op == Op::Any);
    return decides ? Flow::Decided : Flow::Next;
  }
  if (reduction_.op == Op::All || reduction_.op == Op::Any)
    return holds(value) == (reduction_.op == Op::Any) ? Flow::Decided : Flow::Next;
  const ir::Interval range = path_.range_of(evaluate(value));
  const std::optional<ir::Interval> sum = ir::bound(Op::Add, reduction_.sum, range);
  if (!sum) path_.may_fail();
  reduction_.sum = sum.value_or(ir::Interval{});
  return Flow::Next;
}

void Executor::check(const Node& condition) {
  if (!holds(condition)) path_.end_as(Path::End::Failed);
}

Executor::Flow Executor::run(const Node& node) {
  if (!proceed()) return Flow::Return;
  const Op op = node.op;
  if (op == Op::Block) {
    for (const Node* statement : node.args) {
      if (const Flow flow = run(*statement); flow != Flow::Next) return flow;
    }
    return Flow::Next;
  }
  if (op == Op::If) return run(node[holds(node[0]) ? 1 : 2]);
  if (op == Op::Break) return Flow::Break;
  if (op == Op::Yield) return yield(node[0]);
  if (op == Op::Return) {
    if (!node.args.empty()) returned_ = peek(node[0]);
    // A step's result is seen by its hooks and by properties.
    if (!node.args.empty() && is_in_effect_) path_.use(returned_);
    return Flow::Return;
  }
  if (op == Op::ForType || op == Op::ForEach || op == Op::ForRange || op == Op::While) {
    const Flow flow = run_loop(node);
    return flow == Flow::Break ? Flow::Next : flow;
  }
  if (op == Op::Let) {
    const Local local = local_for(*node.variable, node[0]);
    locals_[node.variable] = local;
  } else if (op == Op::Assign) {
    assign(node);
  } else if (op == Op::Push) {
    push(node);
  } else if (op == Op::Remove) {
    remove(node);
  } else if (op == Op::Sort) {
    store(somewhere_in(locate(node[0]), *node[0].type), *node[0].type, {});
  } else if (op == Op::Assert || op == Op::Assume) {
    check(node[0]);
  } else if (op == Op::Discard) {
    path_.end_as(Path::End::Disabled);
  } else {
    evaluate(op == Op::Mark || op == Op::Note || op == Op::Chosen ? node[0] : node);
  }
  return Flow::Next;
}

Executor::Flow Executor::run_loop(const Node& node) {
  Flow flow = Flow::Next;
  const auto round = [&](const Symbolic& value) {
    if (node.variable != nullptr) locals_[node.variable] = {value, {}};
    flow = run(*node.args.back());
  };
  if (node.op == Op::While) {
    while (flow == Flow::Next && holds(node[0])) round({});
  } else if (node.op == Op::ForType) {
    const ir::Type& type = *node.variable->type;
    for (uint64_t i = 0; flow == Flow::Next && i < type.count; ++i)
      round(value_at(type, node.number != 0 ? type.count - 1 - i : i));
  } else if (node.op == Op::ForEach) {
    evaluate(node[0]);
    for (uint64_t i = 0; flow == Flow::Next && i < node[0].type->most_elements() && path_.hidden_fork(); ++i)
      round(any_of(*node.variable->type));
  } else {
    // A number that is not known makes the path end, so the 0 that stands for it is never used.
    const auto known = [&](const Node& operand) {
      const std::optional<int64_t> number = path_.constant_of(path_.pin(evaluate(operand)));
      if (!number || !followed_numbers.contains(*number)) path_.end_as(Path::End::Unknown);
      return path_.has_ended() ? 0 : number.value_or(0);
    };
    const int64_t first = known(node[0]);
    const int64_t last = known(node[1]);
    const int64_t stride = known(node[2]);
    if (stride == 0) path_.end_as(Path::End::Failed);
    for (int64_t i = first; flow == Flow::Next && (stride < 0 ? i >= last : i <= last); i += stride)
      round(Symbolic::constant(i));
  }
  return flow;
}

}  // namespace vervet::partial_order
