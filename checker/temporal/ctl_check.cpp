#include "temporal/ctl_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.hpp"

namespace vervet::temporal {
namespace {

using Op = Formula::Op;

const char* word_for(bool truth) { return truth ? "true" : "false"; }

class Demonstration {
 public:
  Demonstration(const Runs& runs, CtlSets& sets, uint32_t instance) : runs_(runs), sets_(sets), instance_(instance) {}

  /// Shows that the formula is false in one of the starts, which must be so.
  Evidence refute(const Formula& formula, const StateSet& failing, std::vector<std::string> notes) {
    notes_ = std::move(notes);
    if (formula.op == Op::AG) {
      // The nearest failure may lie beyond any of the starts.
      const StateSet everywhere = sets_.all_states();
      const StateSet goal = where(formula.operands[0], false);
      const Region region(runs_, everywhere);
      append(run_,
             PathFinder(region.product()).from_starts([&](Node node) { return goal[number_of(node.state)] != 0; }));
      show(formula.operands[0], false);
    } else {
      run_.edges.push_back(
          *std::ranges::find_if(runs_.graph.starts, [&](Edge start) { return failing[number_of(start.target)] != 0; }));
      show(formula, false);
    }
    return runs_.present(std::move(run_), std::move(notes_));
  }

 private:
  StateId here() const { return run_.edges.back().target; }
  bool is_here(const StateSet& states) const { return states[number_of(here())] != 0; }
  StateSet where(const Formula& formula, bool truth) { return sets_.where(formula, truth, instance_); }

  void note(const Formula& formula, bool truth, const std::string& why = {}) {
    if (!formula.text.empty())
      notes_.push_back(
          fmt::format("in state {}, {} is {}{}", run_.edges.size() - 1, formula.text, word_for(truth), why));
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
      const StateSet everywhere = sets_.all_states();
      walk(Region(runs_, everywhere), states);
    } else if (formula.op == Op::EF || formula.op == Op::AG || formula.op == Op::EU) {
      const StateSet way = formula.op == Op::EU ? where(formula.operands[0], true) : sets_.all_states();
      if (!is_here(states)) walk(Region(runs_, way), states);
    } else if (formula.op == Op::AU && give_up_early(formula, states)) {
      return;
    } else {
      notes_.push_back(fmt::format("from there on, {} stays {}", last.text, word_for(truth)));
      return stay_in(states);
    }
    show(last, truth);
  }

  void show_atom(const Formula& atom, bool truth) {
    std::vector<Word> state(runs_.signature.words());
    runs_.store.load(here(), state.data());
    std::vector<std::string> values = runs_.system.explain(atom.predicate, atom.offset + instance_, {state.data(), 1});
    std::erase(values, fmt::format("{} is {}", atom.text, word_for(truth)));
    note(atom, truth, values.empty() ? "" : ": " + in_words(values));
  }

  void show_junction(const Formula& formula, bool truth) {
    if ((formula.op == Op::And) != truth) {
      return show(*std::ranges::find_if(formula.operands,
                                        [&](const Formula& operand) { return is_here(where(operand, truth)); }),
                  truth);
    }
    // All the operands have a part in it, and one run can follow only one of them.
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

  /// Shows an AU failing where neither operand is true, if it does.
  bool give_up_early(const Formula& formula, const StateSet& not_yet) {
    const StateSet neither = intersection(where(formula.operands[0], false), not_yet);
    if (!is_here(neither) && !walk(Region(runs_, not_yet), neither)) return false;
    note(formula.operands[1], false);
    show(formula.operands[0], false);
    return true;
  }

  /// One step at least, unless there is no way.
  bool walk(const Region& region, const StateSet& goal) {
    const std::vector<Move> path = PathFinder(region.product())
                                       .from(
                                           {here()}, [](const Move&) { return true; },
                                           [&](const Move& move) { return goal[number_of(move.target.state)] != 0; });
    append(run_, path);
    return !path.empty();
  }

  void stay_in(const StateSet& states) {
    Region region(runs_, states);
    const StateSet ends = region.ends();
    if (!is_here(ends)) walk(region, ends);
    run_.loop = run_.edges.size() - 1;
    if (runs_.can_stop(here())) return;
    PathFinder paths(region.product());
    append(run_, region.cycles().loop_from({here()}, paths));
  }

  const Runs& runs_;
  CtlSets& sets_;
  uint32_t instance_;
  Run run_;
  std::vector<std::string> notes_;
};

bool includes_a_start(const Runs& runs, const StateSet& states) {
  return std::ranges::any_of(runs.graph.starts, [&](Edge start) { return states[number_of(start.target)] != 0; });
}

bool includes_a_state(const Runs& runs, const StateSet& states) {
  return std::ranges::any_of(
      runs.ids, [&](Range ids) { return std::count(&states[ids.begin], &states[ids.end - 1] + 1, 1) > 0; });
}

}  // namespace

std::optional<Violated> refute_ctl(const Runs& runs, CtlSets& sets, const PropertyInfo& property) {
  for (uint32_t instance = 0; instance < property.instances; ++instance) {
    const StateSet failing = sets.where(property.formula, false, instance);
    if (!includes_a_start(runs, failing)) continue;
    std::vector<std::string> notes;
    if (!property.parameters.empty())
      notes.push_back(show_call(property.heading.name, property.parameters, instance) + " is false");
    return Violated{Demonstration(runs, sets, instance).refute(property.formula, failing, std::move(notes))};
  }
  return std::nullopt;
}

bool ctl_trigger_happens(const Runs& runs, CtlSets& sets, const PropertyInfo& property, const Formula& trigger) {
  for (uint32_t instance = 0; instance < property.instances; ++instance) {
    // Every state is reachable, so an outer EF needs no search.
    if (trigger.op == Op::EF ? includes_a_state(runs, sets.where(trigger.operands[0], true, instance))
                             : includes_a_start(runs, sets.where(trigger, true, instance)))
      return true;
  }
  return false;
}

}  // namespace vervet::temporal
