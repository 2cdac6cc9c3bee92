#include "temporal/ctl_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"
#include "temporal/lasso.hpp"

namespace vervet::temporal {
namespace {

using Op = Formula::Op;

const char* word_for(bool truth) { return truth ? "true" : "false"; }

class CtlCounterexampleBuilder {
 public:
  CtlCounterexampleBuilder(const FairKripkeStructure& kripke, CtlEvaluator& evaluator, const Presenter* presenter,
                           uint32_t instance)
      : kripke_(kripke), evaluator_(evaluator), presenter_(presenter), instance_(instance) {}

  /// `failing` is where the formula is false, and includes an initial state.
  Violated refute(const Formula& formula, const StateSet& failing, std::vector<std::string> notes) {
    notes_ = std::move(notes);
    if (formula.op == Op::AG) {
      // The nearest failure may lie beyond any of the starts.
      const StateSet everywhere = evaluator_.all_states();
      const StateSet goal = where(formula.operands[0], false);
      const Subgraph subgraph(kripke_, everywhere);
      run_.append(PathFinder(subgraph.product()).from_starts([&](ProductState node) {
        return goal[number_of(node.state)] != 0;
      }));
      show(formula.operands[0], false);
    } else {
      run_.edges.push_back(*std::ranges::find_if(kripke_.graph.starts,
                                                 [&](Edge start) { return failing[number_of(start.target)] != 0; }));
      show(formula, false);
    }
    return counterexample(kripke_, std::move(run_), std::move(notes_));
  }

 private:
  StateId here() const { return run_.edges.back().target; }
  bool is_here(const StateSet& states) const { return states[number_of(here())] != 0; }
  StateSet where(const Formula& formula, bool truth) { return evaluator_.where(formula, truth, instance_); }

  size_t shown_length() const {
    std::vector<StepId> steps;
    for (const Edge& edge : run_.edges) steps.push_back(edge.step);
    return shown_positions(steps, kripke_.signature.elapse()).size() - 1;
  }

  void note(const Formula& formula, bool truth, const std::string& why = {}) {
    if (!formula.text.empty())
      notes_.push_back(fmt::format("in state {}, {} is {}{}", shown_length(), formula.text, word_for(truth), why));
  }

  /// Extends the run to show that the formula has this value where the run now ends.
  void show(const Formula& formula, bool truth) {
    if (formula.op == Op::Not) return show(formula.operands[0], !truth);
    if (formula.op == Op::Atom) return show_atom(formula, truth);
    if (formula.op == Op::And || formula.op == Op::Or) return show_junction(formula, truth);
    if (is_existential(formula.op) != truth)
      return note(formula, truth, truth ? "" : ": no run from there makes it true");
    note(formula, truth);
    const Formula& last = formula.operands.back();
    const StateSet states = where(last, truth);
    if (formula.op == Op::EX || formula.op == Op::AX) {
      const StateSet everywhere = evaluator_.all_states();
      walk(Subgraph(kripke_, everywhere), states);
    } else if (formula.op == Op::EF || formula.op == Op::AG || formula.op == Op::EU) {
      const StateSet way = formula.op == Op::EU ? where(formula.operands[0], true) : evaluator_.all_states();
      if (!is_here(states)) walk(Subgraph(kripke_, way), states);
    } else if (formula.op == Op::AU && show_neither(formula, states)) {
      return;
    } else {
      notes_.push_back(fmt::format("from there on, {} stays {}", last.text, word_for(truth)));
      return stay_in(states);
    }
    show(last, truth);
  }

  void show_atom(const Formula& atom, bool truth) {
    std::vector<Word> state(kripke_.signature.words());
    kripke_.store.load(here(), state.data());
    std::vector<std::string> values;
    const PredicateBatch one{.states = state.data(), .count = 1, .stop = &kripke_.budget.grace_flag()};
    if (presenter_ != nullptr) values = presenter_->explain(atom.predicate, atom.offset + instance_, one);
    std::erase(values, fmt::format("{} is {}", atom.text, word_for(truth)));
    note(atom, truth, values.empty() ? "" : ": " + in_words(values));
  }

  void show_junction(const Formula& formula, bool truth) {
    if ((formula.op == Op::And) != truth) {
      return show(*std::ranges::find_if(formula.operands,
                                        [&](const Formula& operand) { return is_here(where(operand, truth)); }),
                  truth);
    }
    // Every operand has this value, but one run can follow only one temporal operand.
    const Formula* followed = nullptr;
    for (const Formula& operand : formula.operands) {
      if (!operand.is_temporal()) {
        show(operand, truth);
      } else if (const Formula* passed_over = std::exchange(followed, &operand)) {
        note(*passed_over, truth);
      }
    }
    if (followed != nullptr) show(*followed, truth);
  }

  /// Shows that an AU fails in a state where neither operand is true. Returns false if no such state can be reached.
  bool show_neither(const Formula& formula, const StateSet& not_yet) {
    const StateSet neither = intersection(where(formula.operands[0], false), not_yet);
    if (!is_here(neither) && !walk(Subgraph(kripke_, not_yet), neither)) return false;
    note(formula.operands[1], false);
    show(formula.operands[0], false);
    return true;
  }

  /// Extends the run to a goal by at least one step, and returns whether there is a way.
  bool walk(const Subgraph& subgraph, const StateSet& goal) {
    const std::vector<ProductEdge> path =
        PathFinder(subgraph.product())
            .from(
                {here()}, [](const ProductEdge&) { return true; },
                [&](const ProductEdge& edge) { return goal[number_of(edge.target.state)] != 0; });
    run_.append(path);
    return !path.empty();
  }

  /// Makes the run an endless fair one that stays in these states.
  void stay_in(const StateSet& states) {
    Subgraph subgraph(kripke_, states);
    const StateSet ends = subgraph.fair_ends();
    if (!is_here(ends)) walk(subgraph, ends);
    run_.loop = run_.edges.size() - 1;
    if (kripke_.can_stop(here())) return;
    run_.append(fair_cycle(subgraph.product(), subgraph.fair_sccs(), {here()}));
  }

  const FairKripkeStructure& kripke_;
  CtlEvaluator& evaluator_;
  const Presenter* presenter_;
  uint32_t instance_;
  Run run_;
  std::vector<std::string> notes_;
};

bool includes_a_start(const FairKripkeStructure& kripke, const StateSet& states) {
  return std::ranges::any_of(kripke.graph.starts, [&](Edge start) { return states[number_of(start.target)] != 0; });
}

bool includes_a_state(const FairKripkeStructure& kripke, const StateSet& states) {
  return std::ranges::any_of(
      kripke.ids, [&](Range ids) { return std::count(&states[ids.begin], &states[ids.end - 1] + 1, 1) > 0; });
}

}  // namespace

std::optional<Verdict> refute_ctl(const FairKripkeStructure& kripke, CtlEvaluator& evaluator,
                                  const Presenter* presenter, const PropertyInfo& property) {
  for (uint32_t instance = 0; instance < property.instances; ++instance) {
    const StateSet failing = evaluator.where(property.formula, false, instance);
    if (!includes_a_start(kripke, failing)) continue;
    std::vector<std::string> notes;
    if (!property.parameters.empty()) notes.push_back(property.show(instance) + " is false");
    CtlCounterexampleBuilder builder(kripke, evaluator, presenter, instance);
    return violated_by(kripke.budget, [&] { return builder.refute(property.formula, failing, std::move(notes)); });
  }
  return std::nullopt;
}

bool ctl_depends_on_cuts(const FairKripkeStructure& kripke, CtlEvaluator& evaluator, const PropertyInfo& property) {
  if (kripke.has_cut_start) return true;
  for (uint32_t instance = 0; instance < property.instances; ++instance) {
    if (includes_a_start(kripke, evaluator.where(property.formula, false, instance, Certainty::Possible))) return true;
  }
  return false;
}

bool ctl_trigger_happens(const FairKripkeStructure& kripke, CtlEvaluator& evaluator, const PropertyInfo& property,
                         const Formula& trigger) {
  for (uint32_t instance = 0; instance < property.instances; ++instance) {
    // Every state is reachable, so an outer EF needs no search.
    if (trigger.op == Op::EF ? includes_a_state(kripke, evaluator.where(trigger.operands[0], true, instance))
                             : includes_a_start(kripke, evaluator.where(trigger, true, instance)))
      return true;
  }
  return false;
}

}  // namespace vervet::temporal
