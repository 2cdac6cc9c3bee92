#include "testgen/compiled/relaxation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "ir/analysis/may_fail.hpp"
#include "ir/builder.hpp"
#include "ir/rewrite.hpp"

namespace vervet::testgen {
namespace {

using ir::Op;
using Needs = std::vector<uint32_t>;

/// A variable, and the indices and fields that lead into it as far as they are constants.
struct StatePart {
  const ir::Variable* variable = nullptr;
  std::vector<int64_t> path;
  bool is_exact = true;

  bool overlaps(const StatePart& other) const {
    const auto [mine, theirs] = std::ranges::mismatch(path, other.path);
    return mine == path.end() || theirs == other.path.end();
  }
};

std::optional<StatePart> part_named_by(const ir::Node& place) {
  if (place.op == Op::Read) return StatePart{place.variable};
  if (place.op != Op::Index && place.op != Op::Field) return std::nullopt;
  std::optional<StatePart> part = part_named_by(place[0]);
  if (!part) return part;
  part->is_exact &= place.op == Op::Field || (place[0].type->is(ir::Type::Kind::Array) && place[1].is_literal());
  if (part->is_exact) part->path.push_back(place.op == Op::Field ? place.number : place[1].number);
  return part;
}

std::optional<int64_t> constant_in(const ir::Node& value) {
  const ir::Node& inner = unconverted(value);
  if (!inner.is_literal()) return std::nullopt;
  if (inner.type->is_scalar()) return inner.number;
  if (!inner.type->is_dense_optional() || inner.packed[0] == 0) return std::nullopt;
  return static_cast<int64_t>(inner.packed[0] - 1) + inner.type->element->bias();
}

/// Nodes with the same code have the same key.
std::string key_of(const ir::Node& node) {
  std::string key = fmt::format("({} {} {} {}", static_cast<int>(node.op), node.number,
                                static_cast<const void*>(node.variable), static_cast<const void*>(node.function));
  for (const Word word : node.packed) key += fmt::format(" {}", word);
  for (const ir::Node* argument : node.args) key += key_of(*argument);
  return key + ')';
}

class Relaxation {
 public:
  Relaxation(const codegen::CompiledModel& system, const DeclaredGoals& declared, const Budget& budget)
      : system_(system), declared_(declared), budget_(budget), build_(code_->owner) {
    code_->owner.types.adopt(system.model().types);
    relaxed_.conditions.resize(declared.goals.size());
  }

  RelaxedModel run() && {
    const ir::Model& model = system_.model();
    for (size_t action = 0; action < model.actions.size(); ++action)
      add_action(model.actions[action], model.starts.size() + action);
    for (const Test& test : tests_) find_achievers(test);
    if (!functions_.empty()) {
      code_->tests = system_.projection(functions_);
      relaxed_.tests = {code_, code_->tests.get()};
    }
    return std::move(relaxed_);
  }

 private:
  /// The projection refers to the nodes that it was compiled from.
  struct Code {
    ir::Model owner;
    std::unique_ptr<Projection> tests;
  };
  /// A condition that has no `and`, `or` or quantifier to take apart.
  struct Test {
    uint32_t condition = 0;
    const ir::Node* node = nullptr;
    bool value = true;
  };
  struct Write {
    StatePart part;
    std::optional<int64_t> constant;
    uint32_t by = 0;
  };

  static constexpr uint64_t most_instances = 4096;
  static constexpr size_t most_nodes = 500'000;
  static constexpr int deepest_call = 6;

  bool has_room_for(uint64_t copies) const {
    return copies <= most_instances && code_->owner.nodes.size() + relaxed_.operators.size() < most_nodes;
  }

  /// Puts values in the place of variables, and folds what then is constant.
  const ir::Node& instance(const ir::Node& code, std::span<const ir::Variable* const> variables,
                           const ir::Nodes& values) {
    const auto rule = [&](const ir::Node& node, ir::Rewriter& rewriter) {
      const auto found = std::ranges::find(variables, node.variable);
      if (node.op == Op::Read && found != variables.end())
        return values[static_cast<size_t>(found - variables.begin())];
      const ir::Node* copy = rewriter.rewrite_parts(node);
      return copy != &node && copy->type != nullptr ? build_.add(*copy) : copy;
    };
    return variables.empty() ? code : *ir::Rewriter(code_->owner, rule).rewrite(code);
  }

  /// Each argument list has its own operators, unless there are too many.
  void add_action(const ir::Action& action, size_t index) {
    const ActionInfo& info = system_.signature().actions[index];
    auto parameters = std::span(action.effect->parameters).first(info.parameters.size());
    const auto is_scalar = [](const ir::Variable* parameter) { return parameter->type->is_scalar(); };
    if (!std::ranges::all_of(parameters, is_scalar) || !has_room_for(info.steps.size() / info.outcomes))
      parameters = {};
    action_ = &action;
    const uint32_t stride = parameters.empty() ? info.steps.size() : info.outcomes;
    for (uint32_t first = info.steps.begin; first < info.steps.end; first += stride) {
      budget_.throw_if_stopped();
      const std::vector<uint32_t> ranks = argument_ranks(info, StepId{first});
      ir::Nodes arguments;
      for (size_t i = 0; i < parameters.size(); ++i)
        arguments.push_back(build_.literal(parameters[i]->type, {ranks[i]}, {}));
      Needs needs;
      require(instance(*action.guard, parameters, arguments), true, needs);
      uint32_t whole = add_operator({first, first + stride}, std::move(needs));
      const ir::Node& body = instance(*action.effect->body, parameters, arguments);
      const bool has_refusal = body.op == Op::Block && !body.args.empty() && is_refusal(body[0]);
      if (has_refusal) {
        add_effects(body[0], whole, 0);
        whole = narrowed(whole, body[0][0], false);
      }
      std::ranges::copy(declared_.marks[index].always, std::back_inserter(relaxed_.operators[whole].achieves));
      for (size_t part = 1; has_refusal && part < body.args.size(); ++part) add_effects(body[part], whole, 0);
      if (!has_refusal) add_effects(body, whole, 0);
      for (const ir::Function* hook : action.hooks) add_effects(*hook->body, whole, 0);
    }
  }

  /// A cover with forbidden steps moves the guard into such a statement, and the rest of the effect still needs it.
  bool is_refusal(const ir::Node& statement) const {
    if (statement.op != Op::If) return false;
    bool is_forbidden = false;
    for_each_node(statement[1], [&](const ir::Node& node) {
      is_forbidden |=
          node.op == Op::Mark && system_.model().goals[static_cast<size_t>(node.number)].kind == GoalKind::Forbidden;
    });
    return is_forbidden;
  }

  uint32_t add_operator(Range steps, Needs needs) {
    std::ranges::sort(needs);
    needs.erase(std::ranges::unique(needs).begin(), needs.end());
    const auto index = static_cast<uint32_t>(relaxed_.operators.size());
    for (const uint32_t condition : needs) relaxed_.conditions[condition].users.push_back(index);
    relaxed_.operators.push_back({steps, std::move(needs)});
    return index;
  }

  /// The operator for code that runs only where the condition has this value.
  uint32_t narrowed(uint32_t outer, const ir::Node& condition, bool value) {
    Needs needs = relaxed_.operators[outer].needs;
    require(condition, value, needs);
    return needs == relaxed_.operators[outer].needs ? outer
                                                    : add_operator(relaxed_.operators[outer].steps, std::move(needs));
  }

  void add_effects(const ir::Node& code, uint32_t by, int depth) {
    if (code.op == Op::If) {
      add_effects(code[0], by, depth);
      for (const size_t branch : {size_t{1}, size_t{2}}) {
        if (!code[branch].args.empty()) add_effects(code[branch], narrowed(by, code[0], branch == 1), depth);
      }
      return;
    }
    for (const ir::Node* part : code.args) add_effects(*part, by, depth);
    if (code.op == Op::Mark) add_mark(code, narrowed(by, code[0], true));
    if (is_write(code.op)) add_write(code, by);
    if (code.op != Op::Call) return;
    const ir::Function& callee = *code.function;
    if (depth < deepest_call && !callee.recursive && has_room_for(1)) return add_effects(inlined(code), by, depth + 1);
    if (callee.has_effects()) write_anything(by);
    for_each_node_and_callee(code, [&](const ir::Node& node) {
      if (node.op == Op::Mark) add_mark(node, by);
    });
  }

  /// The callee's body, with those arguments that are constants.
  const ir::Node& inlined(const ir::Node& call) {
    std::vector<const ir::Variable*> parameters;
    ir::Nodes arguments;
    for (size_t i = 0; i < call.args.size(); ++i) {
      if (!call[i].is_literal() || call.function->parameters[i]->storage != ir::Variable::Storage::Fixed) continue;
      parameters.push_back(call.function->parameters[i]);
      arguments.push_back(call.args[i]);
    }
    return instance(*call.function->body, parameters, arguments);
  }

  void add_mark(const ir::Node& mark, uint32_t by) {
    if (const auto goal = declared_.index_of[static_cast<size_t>(mark.number)])
      relaxed_.operators[by].achieves.push_back(*goal);
  }

  void add_write(const ir::Node& write, uint32_t by) {
    const std::optional<StatePart> part = part_named_by(write[0]);
    if (!part || part->variable->storage == ir::Variable::Storage::Reference) return write_anything(by);
    const bool is_scalar = write.op == Op::Assign && write[0].type->required()->is_scalar();
    writes_[part->variable].push_back({*part, is_scalar ? constant_in(write[1]) : std::nullopt, by});
  }

  void write_anything(uint32_t by) {
    for (const ir::Variable* variable : action_->effect->writes) writes_[variable].push_back({{variable}, {}, by});
    for (const ir::Function* hook : action_->hooks) {
      for (const ir::Variable* variable : hook->writes) writes_[variable].push_back({{variable}, {}, by});
    }
  }

  uint32_t add_condition() {
    relaxed_.conditions.emplace_back();
    return static_cast<uint32_t>(relaxed_.conditions.size() - 1);
  }

  /// An operand of a junction, and the value that is wanted of it.
  using Operands = std::vector<std::pair<const ir::Node*, bool>>;

  /// Adds the conditions under which the node has this value.
  void require(const ir::Node& node, bool value, Needs& needs) {
    if (node.is_literal()) {
      if ((node.number != 0) != value) needs.push_back(add_condition());
      return;
    }
    if (node.op == Op::Not) return require(node[0], !value, needs);
    if (node.op == Op::Call && !node.function->recursive && has_room_for(1)) {
      const ir::Node& body = only_statement(inlined(node));
      if (body.op == Op::Return && std::ranges::all_of(node.args, &ir::Node::is_literal))
        return require(body[0], value, needs);
    }
    Operands operands;
    if (is_junction(node.op)) {
      for (const ir::Node* operand : node.args)
        operands.emplace_back(operand, node.op == Op::Implies && operands.empty() ? !value : value);
    } else if ((node.op != Op::All && node.op != Op::Any) || !unroll(node, value, operands)) {
      return require_test(node, value, needs);
    }
    if ((node.op == Op::And || node.op == Op::All) == value) {
      for (const auto& [operand, wanted] : operands) require(*operand, wanted, needs);
      return;
    }
    const uint32_t either = add_condition();
    for (const auto& [operand, wanted] : operands) {
      Needs own;
      require(*operand, wanted, own);
      const uint32_t alternative = add_operator({}, std::move(own));
      relaxed_.operators[alternative].achieves.push_back(either);
    }
    needs.push_back(either);
  }

  static const ir::Node& only_statement(const ir::Node& code) {
    return code.op == Op::Block && code.args.size() == 1 ? only_statement(code[0]) : code;
  }

  /// Lists the instances of a quantifier over constants. Returns whether it is one.
  bool unroll(const ir::Node& quantifier, bool value, Operands& operands) {
    const ir::Node& loop = only_statement(quantifier[0]);
    ir::Interval values;
    if (loop.op == Op::ForType && loop.variable->type->is_scalar()) {
      values = loop.variable->type->values;
    } else if (loop.op == Op::ForRange && loop[0].is_literal() && loop[1].is_literal() && constant_in(loop[2]) == 1) {
      values = {loop[0].number, loop[1].number};
    } else {
      return false;
    }
    const uint64_t last = static_cast<uint64_t>(values.high) - static_cast<uint64_t>(values.low);
    if (!has_room_for(last)) return false;
    const ir::Node* body = &only_statement(*loop.args.back());
    const ir::Node* filter = nullptr;
    if (body->op == Op::If && (*body)[2].args.empty()) {
      filter = body->args[0];
      body = &only_statement((*body)[1]);
    }
    const ir::Node* each =
        body->op == Op::Yield ? body->args[0] : build_.make(quantifier.op, quantifier.type, {}, {body});
    if (body->op != Op::Yield && !is_loop(body->op)) return false;
    if (filter != nullptr) each = build_.test(quantifier.op == Op::All ? Op::Implies : Op::And, {}, {filter, each});
    for (uint64_t rank = 0; rank <= last; ++rank) {
      const ir::Node* bound =
          build_.make(Op::Literal, loop.variable->type, {}, {}, values.low + static_cast<int64_t>(rank));
      operands.emplace_back(&instance(*each, {&loop.variable, 1}, {bound}), value);
    }
    return true;
  }

  /// Whether the node has a value in every state, and depends on nothing else.
  static bool can_evaluate(const ir::Node& node) {
    std::set<const ir::Variable*> bound;
    bool is_closed = !node.has_effects;
    for_each_node(node, [&](const ir::Node& part) {
      if (part.op != Op::Read && part.variable != nullptr) bound.insert(part.variable);
      if (part.op == Op::Read && part.variable->storage != ir::Variable::Storage::State)
        is_closed &= bound.contains(part.variable);
      is_closed &= !is_step_query(part.op) && part.op != Op::Completes;
    });
    return is_closed && !may_fail_without_overflow(node);
  }

  /// No bounds are known for a count or a sum. If one does overflow, the estimate only gets worse in that state.
  static bool may_fail_without_overflow(const ir::Node& node) {
    if (node.op != Op::Sum && node.op != Op::Subtract && !is_comparison(node.op)) return ir::may_fail(node);
    return std::ranges::any_of(node.args, [](const ir::Node* part) { return may_fail_without_overflow(*part); });
  }

  /// To read an optional as its value may be an error, and to compare it with one is not.
  const ir::Node* without_unwrapping(const ir::Node& test) {
    const auto is_unwrapped = [](const ir::Node& node) {
      return node.op == Op::Convert && node[0].type->is_dense_optional() && node.type->is_scalar() &&
             (node[0].type->element == node.type || node[0].type->element->is(ir::Type::Kind::Integer));
    };
    if (is_unwrapped(test)) return build_.test(Op::Equal, {}, {test.args[0], build_.boolean(true)});
    if (is_equality(test.op) && is_unwrapped(test[0]) && test[1].is_literal())
      return build_.test(test.op, {}, {test[0].args[0], test.args[1]});
    return &test;
  }

  uint32_t add_to_image(const ir::Node* value) {
    functions_.push_back(build_.returning("condition", value));
    return static_cast<uint32_t>(functions_.size() - 1);
  }

  void require_test(const ir::Node& written, bool value, Needs& needs) {
    const ir::Node* node = without_unwrapping(written);
    if (!can_evaluate(*node)) return;
    const auto [entry, is_new] = numbers_.try_emplace({key_of(*node), value}, none);
    if (is_new && functions_.size() < most_instances) {
      entry->second = add_condition();
      relaxed_.conditions.back().truth = add_to_image(value ? node : build_.negation(node));
      tests_.push_back({entry->second, node, value});
    }
    if (entry->second != none) needs.push_back(entry->second);
  }

  static void add_parts_read(const ir::Node& node, std::vector<StatePart>& parts) {
    const std::optional<StatePart> part = part_named_by(node);
    if (part) parts.push_back(*part);
    if (part && part->is_exact) return;
    if (node.function != nullptr) {
      for (const ir::Variable* variable : node.function->reads) parts.push_back({variable});
    }
    for (const ir::Node* argument : node.args) add_parts_read(*argument, parts);
  }

  /// Whether the test is about one scalar, and cannot have its value once that is the constant.
  static bool is_refuted_by(const Test& test, int64_t constant) {
    const ir::Node& node = *test.node;
    const ir::Node& place = unconverted(is_comparison(node.op) ? node[0] : node);
    if (ir::root_of(place) == nullptr || place.type->required()->is(ir::Type::Kind::Union)) return false;
    if (!is_comparison(node.op)) return (constant != 0) != test.value;
    const std::optional<int64_t> other = constant_in(node[1]);
    if (!other) return false;
    if (is_equality(node.op)) return ((constant == *other) == (node.op == Op::Equal)) != test.value;
    const bool allows_equal = node.op == Op::LessEqual || node.op == Op::GreaterEqual;
    const bool allows_less = node.op == Op::Less || node.op == Op::LessEqual;
    return (constant == *other ? allows_equal : (constant < *other) == allows_less) != test.value;
  }

  void find_achievers(const Test& test) {
    budget_.throw_if_stopped();
    std::vector<StatePart> parts;
    add_parts_read(*test.node, parts);
    bool is_counted = false;
    for (const StatePart& part : parts) {
      for (const Write& write : writes_[part.variable]) {
        if (!part.overlaps(write.part)) continue;
        if (parts.size() == 1 && write.constant && is_refuted_by(test, *write.constant)) continue;
        relaxed_.operators[write.by].achieves.push_back(test.condition);
        is_counted |= !write.constant;
      }
    }
    const ir::Node& node = *test.node;
    const auto is_integer = [](const ir::Node* side) { return side->type->is(ir::Type::Kind::Integer); };
    if (!is_counted || !is_comparison(node.op) || !std::ranges::all_of(node.args, is_integer)) return;
    const ir::Node* difference = build_.arithmetic(Op::Subtract, {}, node.args[0], node.args[1]);
    if (can_evaluate(*difference)) relaxed_.conditions[test.condition].difference = add_to_image(difference);
  }

  const codegen::CompiledModel& system_;
  const DeclaredGoals& declared_;
  const Budget& budget_;
  std::shared_ptr<Code> code_ = std::make_shared<Code>();
  ir::Builder build_;
  RelaxedModel relaxed_;
  const ir::Action* action_ = nullptr;
  std::vector<Test> tests_;
  std::map<std::pair<std::string, bool>, uint32_t> numbers_;
  /// Each gives one word of the image.
  std::vector<const ir::Function*> functions_;
  std::map<const ir::Variable*, std::vector<Write>> writes_;
};

}  // namespace

RelaxedModel relax(const codegen::CompiledModel& system, const DeclaredGoals& declared, const Budget& budget) {
  return Relaxation(system, declared, budget).run();
}

}  // namespace vervet::testgen
