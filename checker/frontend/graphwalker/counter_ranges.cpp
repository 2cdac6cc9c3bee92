// How far each number may go. Many drawings count without limit, and a search needs finitely many states.
#include <algorithm>
#include <functional>
#include <utility>

#include "frontend/graphwalker/script_analysis.hpp"

namespace vervet::graphwalker {
namespace {

using ir::Op;
using Kind = Term::Kind;

constexpr int64_t largest_default = 10'000;

int64_t largest_constant(const Term& whole) {
  int64_t largest = 0;
  whole.for_each([&](const Term& term) {
    if (term.kind == Kind::Number) largest = std::max(largest, std::abs(term.number));
  });
  return largest;
}

bool is_comparison(const Term& term) { return term.kind == Kind::Operation && ir::is_comparison(term.op); }

/// Whether the term adds a constant that is not negative to the variable.
bool is_increment(const Term& term, size_t variable) {
  const auto adds = [&](const Term& name, const Term& amount) {
    return name.kind == Kind::Name && std::cmp_equal(name.number, variable) && amount.kind == Kind::Number &&
           amount.number >= 0;
  };
  return term.op == Op::Add && (adds(term.operands[0], term.operands[1]) || adds(term.operands[1], term.operands[0]));
}

}  // namespace

void ScriptAnalysis::choose_ranges(const ir::LoadOptions& options) {
  std::vector<bool> has_range(variables.size());
  for_each_assignment([&](const Script&, size_t target, const Term& value) {
    ScriptVariable& variable = variables[target];
    if (!variable.is_relevant || variable.type != ScriptType::Number) return;
    if (!value.has_fixed_values()) {
      variable.limit = ScriptVariable::Limit::Bound;
      return;
    }
    value.for_each([&](const Term& part) {
      if (part.kind != Kind::Number) return;
      const ir::Interval constant{part.number, part.number};
      variable.range = has_range[target] ? variable.range.hull(constant) : constant;
      has_range[target] = true;
    });
  });
  if (options.may_merge_states) cap_counters();
  bound_counters(options.bound);
}

/// A counter that only rises or is reset, and is only compared with constants, behaves the same at every value
/// above them.
void ScriptAnalysis::cap_counters() {
  using Limit = ScriptVariable::Limit;
  std::vector<int64_t> cap(variables.size(), 1);
  const auto rule_out = [&](size_t variable) { cap[variable] = INT64_MAX; };
  const std::function<void(const Term&)> inspect = [&](const Term& term) {
    if (term.kind == Kind::Name) rule_out(static_cast<size_t>(term.number));
    for (size_t i = 0; i < term.operands.size(); ++i) {
      const Term& own = term.operands[i];
      const Term& other = term.operands[term.operands.size() - 1 - i];
      const ScriptVariable* fixed = other.kind == Kind::Name ? &variables[static_cast<size_t>(other.number)] : nullptr;
      if (own.kind == Kind::Name && is_comparison(term) &&
          (other.kind == Kind::Number ||
           (fixed != nullptr && fixed->limit == Limit::None && fixed->type == ScriptType::Number))) {
        int64_t& least = cap[static_cast<size_t>(own.number)];
        least = std::max(least, (fixed != nullptr ? fixed->range.high : other.number) + 1);
      } else {
        inspect(own);
      }
    }
  };
  for (const auto& guard : guards) inspect(guard.second.term);
  for_each_assignment([&](const Script&, size_t target, const Term& value) {
    if (!variables[target].is_relevant || value.has_fixed_values() || is_increment(value, target)) return;
    rule_out(target);
    inspect(value);
  });
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].limit != Limit::Bound || cap[i] > largest_default) continue;
    variables[i].limit = Limit::Cap;
    variables[i].range.high = std::max(variables[i].range.high, cap[i]);
  }
}

/// A counter may pass the largest constant that it meets by its largest stride, and then by a margin. The margin
/// shrinks where there are many counters, whose ranges multiply.
void ScriptAnalysis::bound_counters(std::optional<int64_t> bound) {
  std::vector<int64_t> largest(variables.size());
  std::vector<int64_t> stride(variables.size());
  // Each group has the variables of one comparison or assignment, and the largest constant that they meet.
  std::vector<std::pair<int64_t, std::vector<size_t>>> groups;
  const auto add_group = [&](const Term& term, std::vector<size_t> members) {
    term.for_each_variable([&](size_t read) { members.push_back(read); });
    groups.emplace_back(largest_constant(term), std::move(members));
  };
  const auto add_comparison = [&](const Term& term) {
    if (is_comparison(term)) add_group(term, {});
  };
  for (const auto& guard : guards) guard.second.term.for_each(add_comparison);
  for_each_assignment([&](const Script&, size_t target, const Term& value) {
    if (!variables[target].is_relevant) return;
    value.for_each(add_comparison);
    if (variables[target].type == ScriptType::Number) add_group(value, {target});
    if (!value.has_fixed_values()) stride[target] = std::max(stride[target], largest_constant(value));
  });
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (auto& [most, members] : groups) {
      for (const size_t member : members) most = std::max(most, largest[member]);
      for (const size_t member : members) has_grown |= std::exchange(largest[member], most) < most;
    }
  }
  const auto counters = std::ranges::count(variables, ScriptVariable::Limit::Bound, &ScriptVariable::limit);
  const int64_t margin = counters <= 3 ? 8 : counters <= 5 ? 2 : 0;
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].limit != ScriptVariable::Limit::Bound) continue;
    const int64_t limit = bound.value_or(std::min(largest_default, largest[i] + stride[i] + margin));
    variables[i].range = {std::min(variables[i].range.low, -limit), std::max(variables[i].range.high, limit)};
    widest_bound = std::max(widest_bound.value_or(0), limit);
  }
}

}  // namespace vervet::graphwalker
