// A clock stops just past its largest constant, which no model can notice if it only sets clocks to 0, moves them, and
// compares them with constants. This refuses every other use, and gathers the constants.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "frontend/vet/lower/time.hpp"
#include "ir/limits.hpp"
#include "ir/unpack.hpp"
#include "support/text.hpp"

namespace vervet::vet {
namespace {

using Constants = std::set<int64_t>;

void add_integers(const Value& value, Constants& integers) {
  if (value.kind == Value::Kind::Integer) integers.insert(value.number);
  for (const Value& item : value.items) add_integers(item, integers);
}

/// Whether a clock in a literal has been set to something other than 0. Only there is a clock past its largest
/// constant.
bool has_running_clock(const Value& value) {
  return value.is_saturated || std::ranges::any_of(value.items, has_running_clock);
}

bool has_clock_in_a_set(const Type& type) {
  if (type.is_unordered()) return has_clock(type);
  return (type.element != nullptr && has_clock_in_a_set(*type.element)) ||
         std::ranges::any_of(type.parts, [](const Type* part) { return has_clock_in_a_set(*part); });
}

class ClockUses {
 public:
  ClockUses(ir::Model& model, const ir::Evaluator& evaluator) : build_(model), evaluator_(evaluator) {}

  void check_model() {
    const ir::Model& model = build_.model();
    for (const Variable* variable : model.state) {
      if (has_clock_in_a_set(*variable->type))
        refuse(variable->span, "a set or a bag cannot hold clocks", "use a list, a channel or an array");
    }
    for (const auto* actions : {&model.starts, &model.actions}) {
      for (const ir::Action& action : *actions) {
        for (const Variable* parameter : action.effect->parameters) refuse_to_enumerate(*parameter);
        check(*action.guard);
      }
    }
    for (const ir::Property& property : model.properties) {
      for (const Variable* parameter : property.parameters) refuse_to_enumerate(*parameter);
    }
    // Evaluating a constant adds a function.
    for (size_t index = 0, written = model.functions.size(); index < written; ++index) {
      if (const Node* body = model.functions[index].body) check(*body);
    }
    ErrorLog log;
    for (const auto& entry : errors_) log.record(entry.second);
    log.throw_if_failed();
  }

  /// The values that an integer can have, if they all come from constants.
  std::optional<Constants> constants_of(const Node& written) {
    const Node& node = unconverted(written);
    Constants values;
    if (node.is_literal()) {
      add_integers(unpack(*node.type, packed_form(node).data()), values);
      return values;
    }
    if (node.op == Op::Index || node.op == Op::Field) return constants_of(node[0]);
    if (node.op == Op::Choose || is_arithmetic(node.op)) return combined_constants(node);
    bool is_closed = !node.has_effects && free_variable(node) == nullptr;
    for_each_node_and_callee(node, [&](const Node& part) {
      is_closed &= !is_step_query(part.op) && part.op != Op::Discard && part.op != Op::Assume && part.op != Op::Pick;
    });
    return is_closed ? constants_of(*build_.evaluate(&node, evaluator_)) : std::nullopt;
  }

  int64_t common_divisor() const { return divisor_; }
  int64_t largest_constant(const Type* clock) { return largest_[representative(clock)]; }

 private:
  std::optional<Constants> combined_constants(const Node& node) {
    constexpr size_t most_combinations = 4096;
    std::optional<Constants> left = constants_of(node[node.args.size() - 2]);
    std::optional<Constants> right = left ? constants_of(*node.args.back()) : std::nullopt;
    if (!left || !right || left->size() * right->size() > most_combinations) return std::nullopt;
    if (node.op == Op::Choose) {
      left->merge(*right);
      return left;
    }
    Constants results;
    for (const int64_t a : *left) {
      for (const int64_t b : *right) {
        if (const std::optional<int64_t> result = ir::calculate(node.op, a, b)) results.insert(*result);
      }
    }
    return results;
  }

  void check(const Node& node) {
    if (!visited_.insert(&node).second) return;
    // What has no text was made up by the front end.
    if (node.span.file != nullptr && !check_operation(node)) return;
    for (const Node* argument : node.args) check(*argument);
  }

  /// Returns whether it has no error.
  bool check_operation(const Node& node) {
    const auto is_clock = [](const Node* operand) {
      return operand->type != nullptr && operand->type->required()->is_clock;
    };
    if (node.is_literal() && has_clock(*node.type) && has_running_clock(unpack(*node.type, packed_form(node).data())))
      return refuse_to_set(node.span);
    if (is_comparison(node.op) && (has_clock(*node[0].type) || has_clock(*node[1].type))) return check_comparison(node);
    if (node.op == Op::Convert) return check_conversion(node, *node[0].type, *node.type);
    if (node.op == Op::Assign && is_clock(node.args[0]) && !unconverted(node[1]).is_literal())
      return refuse_to_set(node.span);
    if (node.op == Op::ForType) return refuse_to_enumerate(*node.variable);
    if (node.op == Op::Sum || node.op == Op::Least || node.op == Op::Greatest) {
      const Node* element = yielded_by(node[0]);
      return element == nullptr || !is_clock(element) || refuse_as_integer(node.span);
    }
    const bool has_position = node.op == Op::Index || node.op == Op::Remove || node.op == Op::Contains;
    const bool takes_integers = is_arithmetic(node.op) || node.op == Op::Abs || node.op == Op::ForRange;
    if (has_position ? is_clock(node.args[1]) : takes_integers && std::ranges::any_of(node.args, is_clock))
      return refuse_as_integer(node.span);
    return true;
  }

  bool check_comparison(const Node& node) {
    const size_t side = has_clock(*node[0].type) && !node[0].is_literal() ? 0 : 1;
    const Type* clock = node[side].type->required();
    const Node& other = node[1 - side];
    if (!clock->is_clock) {
      return other.is_literal() ||
             refuse(node.span, "these values hold clocks, which can be compared only with constants",
                    "compare their other parts one by one");
    }
    const std::optional<Constants> constants = constants_of(other);
    if (!constants) {
      return refuse(other.span.file != nullptr ? other.span : node.span,
                    "a clock can be compared only with constants, and this is not one",
                    "write a case for each value, or look it up in a constant array");
    }
    for (const int64_t constant : *constants) {
      if (constant > ir::limits::longest_time) {
        return refuse(
            node.span,
            fmt::format("this is past the limit of {} for a clock", with_commas(uint64_t{ir::limits::longest_time})),
            "use a larger unit of time");
      }
      if (constant < 0) continue;
      divisor_ = std::gcd(divisor_, constant);
      int64_t& largest = largest_[representative(clock)];
      largest = std::max(largest, constant);
    }
    return true;
  }

  /// Clocks that flow into each other, such as a variable and a parameter, must stop at the same value.
  bool check_conversion(const Node& node, const Type& given, const Type& wanted) {
    const Type& from = *given.required();
    const Type& to = *wanted.required();
    if (&from == &to || from.is(Type::Kind::Nothing)) return true;
    if (from.element != nullptr && to.element != nullptr) return check_conversion(node, *from.element, *to.element);
    if (from.is_clock && !to.is_clock) return refuse_as_integer(node.span);
    if (!from.is_clock && to.is_clock) return from.values == ir::Interval{0, 0} || refuse_to_set(node.span);
    if (!from.is_clock) return true;
    const Type* kept = representative(&from);
    const Type* merged = representative(&to);
    if (kept == merged) return true;
    merged_into_[merged] = kept;
    largest_[kept] = std::max(largest_[kept], largest_[merged]);
    return true;
  }

  const Type* representative(const Type* clock) const {
    while (merged_into_.contains(clock)) clock = merged_into_.at(clock);
    return clock;
  }

  bool refuse_to_set(const Span& span) {
    return refuse(span, "a clock can be set only to 0", "set it to 0, and add the difference to its constants");
  }
  bool refuse_as_integer(const Span& span) {
    return refuse(span, "a clock is not an integer, and can only be compared with constants",
                  "move any arithmetic to the constant, as in t >= LIMIT - 1");
  }
  bool refuse_to_enumerate(const Variable& variable) {
    return !has_clock(*variable.type) ||
           refuse(variable.span, fmt::format("'{}' cannot range over the values of a clock", variable.name),
                  "use a range, such as 0..9");
  }

  /// Code may have been copied, so a place is blamed once. Returns false.
  bool refuse(const Span& span, const std::string& message, const std::string& hint) {
    errors_.try_emplace({span.location().file, span.begin}, span, message, hint);
    return false;
  }

  ir::Builder build_;
  const ir::Evaluator& evaluator_;
  std::set<const Node*> visited_;
  /// By their file and their position in it.
  std::map<std::pair<std::string, uint32_t>, InputError> errors_;
  std::map<const Type*, const Type*> merged_into_;
  std::map<const Type*, int64_t> largest_;
  int64_t divisor_ = 0;
};

/// A scale with the longest step of time that changes no verdict, and as yet no largest constants.
TimeScale choose_time_unit(const Program& program, ir::Model& model, ClockUses& uses, int64_t multiple_of_unit) {
  TimeScale scale{.is_known = true};
  int64_t divisor = std::gcd(uses.common_divisor(), multiple_of_unit);
  Lowering lowering(program, model);
  for (const Term* duration : program.time.durations) {
    for (const int64_t value : uses.constants_of(*lowering.lower(*duration)).value_or(Constants{1}))
      divisor = std::gcd(divisor, std::max<int64_t>(value, 0));
  }
  if (divisor <= 1) return scale;
  const Digitisation digitisation = judge_digitisation(program, model);
  if (!digitisation.obstacle) {
    scale.unit = divisor;
    scale.may_hide_a_time_lock = digitisation.may_hide_a_time_lock;
  } else if (constexpr int64_t worth_a_warning = 10; divisor >= worth_a_warning) {
    Diagnostic& warning = scale.warnings.emplace_back(*digitisation.obstacle);
    warning.message = fmt::format("time passes 1 unit at a time, not {}, because {}",
                                  with_commas(static_cast<uint64_t>(divisor)), warning.message);
  }
  return scale;
}

}  // namespace

TimeScale find_time_scale(const Program& program, ir::Model& model, const ir::LoadOptions& options) {
  ClockUses uses(model, options.evaluator);
  uses.check_model();
  TimeScale scale = choose_time_unit(program, model, uses, options.multiple_of_time_unit);
  const int64_t spare = options.has_spare_time_step ? scale.unit : 0;
  for (const Type* clock : program.time.clocks)
    scale.largest_constants.push_back(std::max(uses.largest_constant(clock), options.least_largest_time) + spare);
  return scale;
}

}  // namespace vervet::vet
