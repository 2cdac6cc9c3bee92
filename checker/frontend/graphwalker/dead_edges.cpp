// Localisation reduction (Kurshan, 1994). A search follows only a few variables, takes the others as unknown, and lets
// a guard pass unless it is sure to fail. That allows every real walk, so an edge that it never takes is dead.
#include "frontend/graphwalker/dead_edges.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <deque>
#include <unordered_set>
#include <utility>

namespace vervet::graphwalker {
namespace {

using ir::Op;
using Kind = Term::Kind;
using Variables = std::set<size_t>;

/// What a term comes to, unless that is unknown. As in JavaScript, 0 stands for all that is false.
using Known = std::optional<int64_t>;

Known operate(Op op, int64_t left, int64_t right) {
  switch (op) {
    case Op::Equal: return left == right;
    case Op::NotEqual: return left != right;
    case Op::Less: return left < right;
    case Op::LessEqual: return left <= right;
    case Op::Greater: return left > right;
    case Op::GreaterEqual: return left >= right;
    default: return ir::calculate(op, left, right);
  }
}

/// Runs scripts on the variables that are followed.
class Follower {
 public:
  using Values = std::vector<Known>;

  Follower(const Program& program, const Variables& followed) : program_(program) {
    for (const size_t variable : followed) slots_.emplace(variable, slots_.size());
  }

  /// From a value for each of the program's variables.
  Values select(const Values& every) const {
    Values values;
    for (const auto& slot : slots_) values.push_back(every[slot.first]);
    return values;
  }

  bool may_pass(const DrawnEdge& edge, const Values& values) const {
    const auto guard = program_.guards.find(&edge);
    return guard == program_.guards.end() || value(guard->second.terms[0], values) != 0;
  }

  void act(const Element& element, Values& values) const {
    for (const Script& script : program_.actions.at(&element)) {
      for (size_t i = 0; i < script.terms.size(); ++i) {
        const auto slot = slots_.find(script.targets[i]);
        if (slot != slots_.end()) values[slot->second] = stored(slot->first, value(script.terms[i], values));
      }
    }
  }

 private:
  Known stored(size_t target, Known given) const {
    const ScriptVariable& variable = program_.variables[target];
    if (!given || variable.sort != Sort::Number) return given;
    if (variable.limit == ScriptVariable::Limit::Cap) return std::min(*given, variable.range.high);
    return *given >= variable.range.low && *given <= variable.range.high ? given : Known();
  }

  Known value(const Term& term, const Values& values) const {
    if (term.kind == Kind::Boolean || term.kind == Kind::Number) return term.number;
    if (term.kind == Kind::String)
      return term.text.empty() ? 0 : 1 + std::distance(program_.strings.begin(), program_.strings.find(term.text));
    if (term.kind == Kind::Name) {
      const auto slot = slots_.find(static_cast<size_t>(term.number));
      return slot == slots_.end() ? Known() : values[slot->second];
    }
    const Known left = value(term.operands[0], values);
    if (term.op == Op::Not) return left ? Known(*left == 0) : left;
    const Known right = value(term.operands[1], values);
    if (term.op == Op::Choose) {
      const Known otherwise = value(term.operands[2], values);
      return left == 0 ? otherwise : left || right == otherwise ? right : Known();
    }
    if (term.op == Op::And || term.op == Op::Or) {
      const bool decisive = term.op == Op::Or;
      const auto decides = [&](Known part) { return part && (*part != 0) == decisive; };
      return decides(left) || decides(right) ? Known(decisive) : left && right ? Known(!decisive) : Known();
    }
    if (term.is_strict && program_.sort_of(term.operands[0]) != program_.sort_of(term.operands[1]))
      return term.op == Op::NotEqual;
    return left && right ? operate(term.op, *left, *right) : Known();
  }

  const Program& program_;
  std::map<size_t, size_t> slots_;
};

class Prover {
 public:
  Prover(const Drawing& drawing, const Program& program)
      : drawing_(drawing), program_(program), leaving_(drawing.vertices.size()), is_dead_(drawing.edges.size()) {
    for (size_t edge = 0; edge < drawing.edges.size(); ++edge) {
      if (const auto source = drawing.edges[edge].source) leaving_[*source].push_back(edge);
      is_dead_[edge] = drawing.why_no_path(edge).has_value();
    }
  }

  std::vector<bool> run() && {
    Variables all;
    for (size_t variable = 0; variable < program_.variables.size(); ++variable) {
      if (program_.variables[variable].matters) all.insert(variable);
    }
    const Follower follower(program_, all);
    Follower::Values values(all.size());
    for (const DrawnModel& model : drawing_.models) follower.act(model, values);
    opening_.resize(program_.variables.size());
    for (size_t slot = 0; const size_t variable : all) opening_[variable] = values[slot++];
    // What is taken with every variable followed needs no other search.
    const std::vector<bool> is_live = search(all);
    for (const bool are_widened : {false, true}) {
      for (size_t edge = 0; edge < is_dead_.size(); ++edge) {
        if (!is_live[edge]) try_to_prove(edge, are_widened);
      }
    }
    return std::move(is_dead_);
  }

 private:
  static constexpr int64_t work_for_one = 400'000;

  /// Follows each variable of the guard alone and then all together or, if `is_widened`, ever more of those around.
  void try_to_prove(size_t edge, bool is_widened) {
    Variables followed = read_by_guard(drawing_.edges[edge]);
    const auto attempt = [&](const Variables& variables) {
      if (!is_dead_[edge] && work_left_ > 0 && tried_.insert(variables).second) search(variables);
    };
    for (const size_t variable : is_widened ? Variables() : followed) attempt({variable});
    attempt(followed);
    while (is_widened && !is_dead_[edge] && work_left_ > 0 && (widen(followed, false) || widen(followed, true)))
      attempt(followed);
  }

  Variables read_by_guard(const Element& element) const {
    Variables read;
    if (const auto guard = program_.guards.find(&element); guard != program_.guards.end())
      guard->second.terms[0].for_each_variable([&](size_t variable) { read.insert(variable); });
    return read;
  }

  /// Adds what the variables are computed from or, `by_control`, what guards their changes or changes with them.
  bool widen(Variables& followed, bool by_control) {
    Variables wider = followed;
    for (const auto& [element, scripts] : program_.actions) {
      if (element == &drawing_.models[element->model]) continue;
      Variables control = read_by_guard(*element);
      bool changes_one = false;
      for (const Script& script : scripts) {
        for (size_t i = 0; i < script.terms.size(); ++i) {
          if (program_.variables[script.targets[i]].matters) control.insert(script.targets[i]);
          if (!followed.contains(script.targets[i])) continue;
          changes_one = true;
          script.terms[i].for_each_variable([&](size_t variable) { wider.insert(variable); });
        }
      }
      if (by_control && changes_one) wider.merge(control);
    }
    work_left_ -= std::ssize(program_.actions) + std::ssize(wider);
    return std::exchange(followed, wider) != wider;
  }

  /// Returns the edges that it took. If it gets to its end, the others are dead.
  std::vector<bool> search(const Variables& followed) {
    using State = std::pair<size_t, Follower::Values>;
    const Follower follower(program_, followed);
    std::unordered_set<State, boost::hash<State>> seen;
    std::deque<const State*> pending;
    std::vector<bool> is_taken(is_dead_.size());
    auto untaken = std::ranges::count(is_dead_, false);
    int64_t work = std::ssize(is_dead_);
    const auto visit = [&](size_t vertex, Follower::Values values) {
      work += 8 + (std::ssize(values) / 4);
      follower.act(drawing_.vertices[vertex], values);
      if (const auto [state, is_new] = seen.emplace(vertex, std::move(values)); is_new) pending.push_back(&*state);
    };
    const auto take = [&](size_t edge, Follower::Values values) {
      if (!is_taken[edge]) --untaken;
      is_taken[edge] = true;
      follower.act(drawing_.edges[edge], values);
      visit(drawing_.edges[edge].target, std::move(values));
    };
    const Follower::Values first = follower.select(opening_);
    drawing_.start_edge ? take(*drawing_.start_edge, first) : visit(*drawing_.start_vertex, first);
    for (; !pending.empty() && untaken > 0 && work < work_for_one; pending.pop_front()) {
      const auto& [vertex, values] = *pending.front();
      for (const size_t edge : leaving_[vertex]) {
        ++work;
        if (!is_dead_[edge] && follower.may_pass(drawing_.edges[edge], values)) take(edge, values);
      }
      for (const size_t other : drawing_.groups[drawing_.group_of[vertex]]) {
        if (drawing_.vertices[other].model != drawing_.vertices[vertex].model) visit(other, values);
      }
    }
    work_left_ -= work;
    for (size_t edge = 0; edge < is_dead_.size() && pending.empty(); ++edge) is_dead_[edge] = !is_taken[edge];
    return is_taken;
  }

  const Drawing& drawing_;
  const Program& program_;
  std::vector<std::vector<size_t>> leaving_;
  std::vector<bool> is_dead_;
  /// Each variable after the models' own actions.
  Follower::Values opening_;
  std::set<Variables> tried_;
  int64_t work_left_ = 20 * work_for_one;
};

}  // namespace

std::vector<bool> prove_edges_dead(const Drawing& drawing, const Program& program) {
  return Prover(drawing, program).run();
}

}  // namespace vervet::graphwalker
