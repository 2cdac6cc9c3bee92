#include "temporal/ltl_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "support/text.hpp"
#include "temporal/cycles.hpp"

namespace vervet::temporal {
namespace {

/// One way in which a run can satisfy a formula.
struct Alternative {
  Ltl::Id formula;
  std::vector<Atom> atoms;
  /// Unless it is large, and so is made for each instance from the letters that occur.
  std::optional<Automaton> automaton;
};

/// Looks for a fair run that one automaton accepts.
class RunSearch {
 public:
  RunSearch(const Runs& runs, Ltl& ltl, const Alternative& alternative, uint32_t instance)
      : runs_(runs),
        ltl_(ltl),
        letters_(runs, alternative.atoms, instance),
        tailored_(alternative.automaton ? std::nullopt
                                        : translate_for(ltl, alternative.formula, letters_.all(runs), runs.budget)),
        automaton_(alternative.automaton ? *alternative.automaton
                   : tailored_           ? *tailored_
                                         : throw AutomatonTooLarge()),
        product_{runs, automaton_, letters_},
        reached_(product_),
        accepts_at_rest_(automaton_.states.size()) {
    reach();
  }

  /// Whether a finite run is enough: it is then an informative prefix (Kupferman and Vardi, 2001).
  bool has_finite_run() const { return has_finite_run_; }
  bool has_run() { return has_finite_run_ || has_stop_ || cycles().any(); }

  Run shortest_run() {
    PathFinder paths(product_);
    Run run;
    if (has_finite_run_) {
      append(run, paths.from_starts([&](Node node) { return is_settled(node); }));
      return run;
    }
    if (has_stop_) {
      append(run, paths.from_starts([&](Node node) { return accepts_stop(node); }));
      run.loop = run.edges.size() - 1;
    }
    if (!cycles().any()) return run;
    const std::vector<Move> way_in = paths.from_starts([&](Node node) { return cycles().contains(node); });
    Run lasso{.loop = way_in.size() - 1};
    append(lasso, way_in);
    append(lasso, cycles().loop_from(way_in.back().target, paths));
    return has_stop_ && run.edges.size() <= lasso.edges.size() ? run : lasso;
  }

 private:
  /// Whether the automaton accepts whatever happens from here on.
  bool is_settled(Node node) const {
    return std::ranges::any_of(automaton_.states[node.phase].transitions, [&](const Automaton::Transition& transition) {
      return transition.target == automaton_.satisfied &&
             ((transition.holds | transition.fails) & letters_.step_atoms()) == 0 &&
             transition.allows(letters_.of_state(node.state), ~Letter{0});
    });
  }

  bool accepts_stop(Node node) {
    if (!runs_.can_stop(node.state)) return false;
    const Letter letter =
        letters_.of_state(node.state) | letters_.of_step(node.state, runs_.graph.edges(node.state).size());
    const auto [answer, is_new] = accepts_at_rest_[node.phase].try_emplace(letter);
    if (is_new) {
      answer->second = ltl_.holds_at_rest(automaton_.states[node.phase].formula, [&](Atom atom) {
        // An atom that the automaton has no use for cannot matter.
        const auto found = std::ranges::find(automaton_.atoms, atom);
        return found != automaton_.atoms.end() && ((letter >> (found - automaton_.atoms.begin())) & 1) != 0;
      });
    }
    return answer->second;
  }

  /// Marks what can be reached, unless a finite run turns up first.
  void reach() {
    NodeQueue queue(runs_);
    const auto arrive = [&](Node node) {
      if (!std::exchange(reached_[node], true)) queue.push(node);
    };
    for (const Edge start : runs_.graph.starts) arrive({start.target, 0});
    queue.drain([&](Node node) {
      has_finite_run_ = has_finite_run_ || (automaton_.satisfied && is_settled(node));
      if (has_finite_run_) return;
      has_stop_ = has_stop_ || accepts_stop(node);
      product_.for_each_move(node, [&](const Move& move) { arrive(move.target); });
    });
  }

  const FairCycles& cycles() {
    if (cycles_) return *cycles_;
    std::vector<uint32_t> phases;
    for (const auto& part : automaton_.accepting_parts) {
      std::ranges::copy_if(part, std::back_inserter(phases), [&](uint32_t phase) { return reached_.has_phase(phase); });
    }
    return cycles_.emplace(product_, phases, [&](Node node) { return reached_.get(node); });
  }

  const Runs& runs_;
  const Ltl& ltl_;
  Letters letters_;
  const std::optional<Automaton> tailored_;
  const Automaton& automaton_;
  Product product_;
  NodeMap<bool> reached_;
  std::vector<std::unordered_map<Letter, bool>> accepts_at_rest_;
  bool has_finite_run_ = false;
  bool has_stop_ = false;
  std::optional<FairCycles> cycles_;
};

std::vector<Alternative> alternatives_of(Ltl& ltl, const Formula& formula, const PropertyInfo& property,
                                         const Budget& budget) {
  std::vector<Alternative> alternatives;
  for (const Ltl::Id part : ltl.alternatives(ltl.add(formula, true))) {
    const auto atoms = atoms_of(ltl, part);
    if (!atoms) {
      throw InputError(property.heading.where,
                       fmt::format("'{}' is past the limit of {} different conditions or temporal operators",
                                   property.heading.name, most_atoms),
                       "split it, give it parameters, or move assumptions into 'fair' lines");
    }
    alternatives.push_back({part, *atoms, translate(ltl, part, budget)});
  }
  return alternatives;
}

Formula negation_of(const PropertyInfo& property) { return Formula::of(Formula::Op::Not, property.formula); }

}  // namespace

void refuse_oversized_ltl(const PropertyInfo& property, const Budget& budget) {
  Ltl ltl;
  alternatives_of(ltl, negation_of(property), property, budget);
  for (const Formula& trigger : property.triggers) alternatives_of(ltl, trigger, property, budget);
}

std::optional<Violated> refute_ltl(const Runs& runs, const PropertyInfo& property) {
  Ltl ltl;
  std::optional<Run> best;
  uint32_t culprit = 0;
  for (const Alternative& alternative : alternatives_of(ltl, negation_of(property), property, runs.budget)) {
    // Once there is a counterexample, only a shorter finite one is worth more searching.
    for (uint32_t instance = 0;
         instance < property.instances && (!best || !alternative.automaton || alternative.automaton->satisfied);
         ++instance) {
      RunSearch search(runs, ltl, alternative, instance);
      if (best ? !search.has_finite_run() : !search.has_run()) continue;
      Run run = search.shortest_run();
      if (best && !best->loop && best->edges.size() <= run.edges.size()) continue;
      best = std::move(run);
      culprit = instance;
    }
  }
  if (!best) return std::nullopt;
  const std::string name = property.parameters.empty() ? property.formula.text
                                                       : show_call(property.heading.name, property.parameters, culprit);
  const std::string note =
      fmt::format(fmt::runtime(best->loop ? "this run breaks {}" : "whatever happens next, this run breaks {}"), name);
  return Violated{runs.present(std::move(*best), {note})};
}

bool ltl_trigger_happens(const Runs& runs, const PropertyInfo& property, const Formula& trigger) {
  Ltl ltl;
  for (const Alternative& alternative : alternatives_of(ltl, trigger, property, runs.budget)) {
    for (uint32_t instance = 0; instance < property.instances; ++instance) {
      if (RunSearch(runs, ltl, alternative, instance).has_run()) return true;
    }
  }
  return false;
}

}  // namespace vervet::temporal
