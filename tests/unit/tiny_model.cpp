#include "tiny_model.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace vervet::test_support {
namespace {

using Position = TinyModel::Position;
using States = std::set<int>;

std::set<int> some_of(Dice& dice, int count) {
  std::set<int> chosen{dice.below(count)};
  while (dice.one_in(3)) chosen.insert(dice.below(count));
  return chosen;
}

std::string pattern(const std::set<int>& actions) { return fmt::format("a{}", fmt::join(actions, " or a")); }

bool enables(const TinyModel& model, int state, const std::set<int>& actions) {
  return std::ranges::any_of(actions, [&](int action) { return model.target(state, action) >= 0; });
}

bool atom_at(const TinyFormula& atom, const TinyModel& model, Position at) {
  if (atom.op == "enabled") return enables(model, at.state, atom.members);
  return atom.members.contains(atom.op == "in" ? at.state : at.action);
}

template <class Test>
States states_with(const TinyModel& model, const Test& test) {
  States states;
  for (int state = 0; state < model.states; ++state) {
    if (test(state)) states.insert(state);
  }
  return states;
}

bool steps_into(const TinyModel& model, int state, const States& goal) {
  for (int action = 0; action < model.actions; ++action) {
    if (goal.contains(model.target(state, action))) return true;
  }
  return false;
}

States reaching(const TinyModel& model, const States& way, States goal) {
  for (int round = 0; round < model.states; ++round) {
    goal.merge(states_with(model, [&](int state) { return way.contains(state) && steps_into(model, state, goal); }));
  }
  return goal;
}

/// Tries every set of states as the one that a run ends up in.
States staying(const TinyModel& model, const States& way) {
  States ends = states_with(
      model, [&](int state) { return way.contains(state) && model.is_fair(std::vector<Position>{{state, -1}}); });
  for (int mask = 1; mask < 1 << model.states; ++mask) {
    const States inside = states_with(model, [&](int state) { return ((mask >> state) & 1) != 0; });
    std::vector<Position> loop;
    for (const int state : inside) {
      for (int action = 0; action < model.actions; ++action) {
        if (inside.contains(model.target(state, action))) loop.push_back({state, action});
      }
    }
    const bool connected =
        std::ranges::all_of(inside, [&](int state) { return reaching(model, inside, {state}) == inside; });
    if (!loop.empty() && connected && std::ranges::includes(way, inside) && model.is_fair(loop))
      ends.insert(inside.begin(), inside.end());
  }
  return reaching(model, way, ends);
}

}  // namespace

TinyModel::TinyModel(Dice& dice)
    : states(dice.between(1, 5)), actions(dice.between(1, 3)), starts(some_of(dice, states)) {
  targets.resize(static_cast<size_t>(actions));
  for (auto& of_action : targets) {
    for (int state = 0; state < states; ++state) of_action.push_back(dice.one_in(3) ? -1 : dice.below(states));
  }
  for (int promises = dice.below(4); promises > 0; --promises)
    fairness.push_back({dice.one_in(2), some_of(dice, actions)});
}

std::string TinyModel::text() const {
  std::string text = fmt::format("var s: 0..{0}\ninit(first: 0..{0}) when first in {{{1}}} {{ s = first }}\n",
                                 states - 1, fmt::join(starts, ", "));
  for (size_t action = 0; action < targets.size(); ++action) {
    text +=
        fmt::format("action a{0} when [{1}][s] >= 0 {{ s = [{1}][s] }}\n", action, fmt::join(targets[action], ", "));
  }
  for (const Fair& fair : fairness)
    text += fmt::format("{}fair {}\n", fair.strong ? "strong " : "", pattern(fair.actions));
  return text;
}

bool TinyModel::is_fair(std::span<const Position> loop) const {
  return std::ranges::all_of(fairness, [&](const Fair& fair) {
    const auto is_enabled = [&](Position at) { return enables(*this, at.state, fair.actions); };
    const bool is_owed = fair.strong ? std::ranges::any_of(loop, is_enabled) : std::ranges::all_of(loop, is_enabled);
    return !is_owed || std::ranges::any_of(loop, [&](Position at) { return fair.actions.contains(at.action); });
  });
}

TinyFormula TinyFormula::random(Dice& dice, const TinyModel& model, bool is_ltl, int depth) {
  if (depth == 0 || dice.one_in(6)) {
    const std::string op = dice.one_in(6) ? "enabled" : is_ltl && dice.one_in(4) ? "taken" : "in";
    return {op, some_of(dice, op == "in" ? model.states : model.actions)};
  }
  using Names = std::vector<std::string>;
  const bool is_binary = dice.one_in(2);
  TinyFormula formula{dice.pick(is_binary
                                    ? (is_ltl ? Names{"and", "or", "until", "unless"} : Names{"and", "or", "AU", "EU"})
                                : is_ltl ? Names{"not", "next", "always", "always", "eventually", "eventually"}
                                         : Names{"not", "AX", "EX", "AG", "EG", "AF", "EF"})};
  for (int i = 0; i < (is_binary ? 2 : 1); ++i) formula.operands.push_back(random(dice, model, is_ltl, depth - 1));
  return formula;
}

std::string TinyFormula::text() const {
  if (op == "in") return fmt::format("(s in {{{}}})", fmt::join(members, ", "));
  if (operands.empty()) return fmt::format("{}({})", op, pattern(members));
  if (op == "and" || op == "or") return fmt::format("({} {} {})", operands[0].text(), op, operands[1].text());
  return fmt::format("({}({}{}))", op, operands[0].text(), operands.size() > 1 ? ", " + operands[1].text() : "");
}

std::vector<bool> TinyFormula::on_lasso(const TinyModel& model, std::span<const Position> run, size_t loop) const {
  const std::vector<bool> first = operands.empty() ? std::vector<bool>() : operands[0].on_lasso(model, run, loop);
  const std::vector<bool> second = operands.size() < 2 ? std::vector<bool>() : operands[1].on_lasso(model, run, loop);
  std::vector<bool> truth(run.size(), op == "always" || op == "unless");
  // Two passes from the end reach the fixed point.
  for (size_t pass = 2 * run.size(); pass-- > 0;) {
    const size_t i = pass % run.size();
    const size_t next = i + 1 == run.size() ? loop : i + 1;
    truth[i] = operands.empty()     ? atom_at(*this, model, run[i])
               : op == "not"        ? !first[i]
               : op == "and"        ? first[i] && second[i]
               : op == "or"         ? first[i] || second[i]
               : op == "next"       ? static_cast<bool>(first[next])
               : op == "always"     ? first[i] && truth[next]
               : op == "eventually" ? first[i] || truth[next]
                                    : second[i] || (first[i] && truth[next]);
  }
  return truth;
}

bool TinyFormula::is_shown(const TinyModel& model, std::span<const Position> run, size_t at, bool truth) const {
  if (at == run.size() || (op == "taken" && at + 1 == run.size())) return false;
  if (operands.empty()) return atom_at(*this, model, run[at]) == truth;
  const auto now = [&](size_t operand) { return operands[operand].is_shown(model, run, at, truth); };
  const auto later = [&] { return is_shown(model, run, at + 1, truth); };
  if (op == "not") return operands[0].is_shown(model, run, at, !truth);
  if (op == "next") return operands[0].is_shown(model, run, at + 1, truth);
  if (op == "and" || op == "or") return (op == "and") == truth ? now(0) && now(1) : now(0) || now(1);
  if (op == "always" || op == "eventually") return (op == "always") != truth && (now(0) || later());
  return truth ? now(1) || (now(0) && later()) : now(1) && (now(0) || later());
}

States TinyFormula::states_where(const TinyModel& model) const {
  if (operands.empty()) return states_with(model, [&](int state) { return atom_at(*this, model, {state, -1}); });
  const auto without = [&](const States& states) {
    return states_with(model, [&](int state) { return !states.contains(state); });
  };
  const States all = without({});
  const States first = operands[0].states_where(model);
  const States last = operands.back().states_where(model);
  States either = states_with(model, [&](int state) { return first.contains(state) || last.contains(state); });
  const auto before = [&](const States& goal) {
    return states_with(model, [&](int state) {
      return steps_into(model, state, all) ? steps_into(model, state, goal) : goal.contains(state);
    });
  };
  if (op == "not") return without(first);
  if (op == "and") return states_with(model, [&](int state) { return first.contains(state) && last.contains(state); });
  if (op == "EX") return before(first);
  if (op == "AX") return without(before(without(first)));
  if (op == "EF") return reaching(model, all, first);
  if (op == "AG") return without(reaching(model, all, without(first)));
  if (op == "EG") return staying(model, first);
  if (op == "AF") return without(staying(model, without(first)));
  if (op == "EU") return reaching(model, first, last);
  if (op == "or") return either;
  States failing = reaching(model, without(last), without(either));
  failing.merge(staying(model, without(last)));
  return without(failing);
}

}  // namespace vervet::test_support
