#include "temporal/ltl_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "support/text.hpp"
#include "temporal/lasso.hpp"
#include "temporal/product_queue.hpp"

namespace vervet::temporal {
namespace {

/// One way in which a run can satisfy a formula.
struct Disjunct {
  Ltl::Id formula;
  std::vector<Atom> atoms;
  /// A large automaton is left out here, and is made for each instance from just the letters that occur.
  std::optional<Automaton> automaton;
};

/// Looks for a fair run that one automaton accepts.
class RunSearch {
 public:
  RunSearch(const FairKripkeStructure& kripke, Ltl& ltl, const Disjunct& disjunct, uint32_t instance)
      : kripke_(kripke),
        ltl_(ltl),
        labelling_(kripke, disjunct.atoms, instance),
        automaton_(automaton_for(disjunct)),
        product_{kripke, automaton_, labelling_},
        reached_(product_),
        accepts_stuttering_(automaton_.states.size()) {
    reach();
  }

  /// Whether a finite run is enough: it is then an informative prefix (Kupferman and Vardi, 2001).
  bool has_finite_run() const { return has_finite_run_; }
  bool has_run() { return has_finite_run_ || has_stop_ || fair_sccs().any(); }

  Run shortest_run() {
    PathFinder paths(product_);
    Run run;
    if (has_finite_run_) {
      run.append(paths.from_starts([&](ProductState node) { return accepts_any_future(node); }));
      return run;
    }
    if (has_stop_) {
      run.append(paths.from_starts([&](ProductState node) { return accepts_stop(node); }));
      run.loop = run.edges.size() - 1;
    }
    if (!fair_sccs().any()) return run;
    const std::vector<ProductEdge> way_in =
        paths.from_starts([&](ProductState node) { return fair_sccs().contains(node); });
    Run lasso{.loop = way_in.size() - 1};
    lasso.append(way_in);
    lasso.append(fair_cycle(product_, fair_sccs(), way_in.back().target));
    return has_stop_ && run.edges.size() <= lasso.edges.size() ? run : lasso;
  }

 private:
  const Automaton& automaton_for(const Disjunct& disjunct) {
    if (disjunct.automaton) return *disjunct.automaton;
    specialised_ = translate(ltl_, disjunct.formula, kripke_.budget, labelling_.alphabet(kripke_));
    if (!specialised_) throw AutomatonTooLarge();
    return *specialised_;
  }

  /// Whether the automaton accepts whatever happens from here on.
  bool accepts_any_future(ProductState node) const {
    const auto leads_to_sink = [&](const Automaton::Transition& transition) {
      return transition.target == automaton_.accepting_sink && !transition.tests(labelling_.step_atoms()) &&
             transition.allows(labelling_.of_state(node.state), ~Letter{0});
    };
    return std::ranges::any_of(automaton_.states[node.automaton_state].transitions, leads_to_sink);
  }

  /// The letter of a run that stays in this state for ever.
  Letter letter_of_stop(StateId state) const {
    return labelling_.of_state(state) | labelling_.of_step(state, kripke_.graph.edges(state).size());
  }

  /// Whether a run that stays in this state for ever is fair and accepted.
  bool accepts_stop(ProductState node) {
    if (!kripke_.can_stop(node.state)) return false;
    const Letter letter = letter_of_stop(node.state);
    const std::scoped_lock lock(stuttering_);
    const auto [answer, is_new] = accepts_stuttering_[node.automaton_state].try_emplace(letter);
    if (is_new) {
      answer->second = ltl_.holds_when_stuttering(automaton_.states[node.automaton_state].formula, [&](Atom atom) {
        // An atom that the automaton has no use for cannot matter.
        const auto found = std::ranges::find(automaton_.atoms, atom);
        return found != automaton_.atoms.end() && ((letter >> (found - automaton_.atoms.begin())) & 1) != 0;
      });
    }
    return answer->second;
  }

  /// A batch has few different letters, and asking about each only once keeps the threads from waiting for the lock.
  bool accepts_some_stop(std::span<const ProductState> nodes) {
    std::array<std::optional<std::pair<uint32_t, Letter>>, 31> asked;
    for (; !nodes.empty(); nodes = nodes.subspan(1)) {
      product_.prefetch_ahead(nodes);
      const ProductState node = nodes.front();
      if (!kripke_.can_stop(node.state)) continue;
      const std::pair question(node.automaton_state, letter_of_stop(node.state));
      auto& last = asked[((question.second * 7) + question.first) % asked.size()];
      if (std::exchange(last, question) != question && accepts_stop(node)) return true;
    }
    return false;
  }

  /// Marks what can be reached, unless a finite run turns up first.
  void reach() {
    const auto expand = [&](std::span<ProductState> nodes, bool) {
      if (automaton_.accepting_sink &&
          std::ranges::any_of(nodes, [&](ProductState node) { return accepts_any_future(node); }))
        has_finite_run_ = true;
      if (has_finite_run_) return size_t{0};
      if (!has_stop_ && accepts_some_stop(nodes)) has_stop_ = true;
      return nodes.size();
    };
    // Two threads may both find a state new. It is then expanded twice, which does no harm.
    const auto is_new = [&](ProductState node, bool is_shared) {
      if (!is_shared) return !std::exchange(reached_[node], true);
      const std::atomic_ref reached(reached_[node]);
      if (reached.load(std::memory_order_relaxed)) return false;
      reached.store(true, std::memory_order_relaxed);
      return true;
    };
    const auto arrive = [&](std::span<ProductState> nodes, bool is_shared) {
      return keep_if(nodes, reached_, [&](ProductState node) { return is_new(node, is_shared); });
    };
    if (kripke_.is_complete && automaton_.may_wait_at_start()) return reach_from_every_state(expand, arrive);
    ProductQueue queue(product_);
    for (const Edge start : kripke_.graph.starts) {
      if (is_new({start.target, 0}, false)) queue.push({start.target, 0});
    }
    queue.drain(expand, arrive);
  }

  /// The negation of `always(…)` can wait in its first state, which is then reached together with every state of the
  /// graph. So its transitions into that state lead to nothing new, and most of the rest is found by scans.
  void reach_from_every_state(const ProductQueue::Filter& expand, const ProductQueue::Filter& arrive) {
    for (const Range ids : kripke_.ids) std::fill_n(&reached_[{StateId{ids.begin}, 0}], ids.size(), true);
    Automaton onward = automaton_;
    for (Automaton::State& state : onward.states)
      std::erase_if(state.transitions, [](const Automaton::Transition& transition) { return transition.target == 0; });
    const Product product{kripke_, onward, labelling_};
    ProductQueue queue(product);
    const auto expand_reached = [&](std::span<ProductState> nodes, bool is_shared) {
      const auto is_reached = [&](ProductState node) {
        return std::atomic_ref(reached_[node]).load(std::memory_order_relaxed);
      };
      return expand(nodes.first(keep_if(nodes, reached_, is_reached)), is_shared);
    };
    queue.scan(std::array{0U}, expand_reached, keeping_none(arrive));
    std::vector<uint32_t> second_states;
    for (uint32_t automaton_state = 1; automaton_state < onward.states.size(); ++automaton_state) {
      if (reached_.has_row(automaton_state)) second_states.push_back(automaton_state);
    }
    queue.scan(second_states, expand_reached, arrive);
    queue.drain(expand, arrive);
  }

  const FairSccs& fair_sccs() {
    if (sccs_) return *sccs_;
    std::vector<uint32_t> automaton_states;
    for (const auto& part : automaton_.accepting_sccs) {
      std::ranges::copy_if(part, std::back_inserter(automaton_states),
                           [&](uint32_t automaton_state) { return reached_.has_row(automaton_state); });
    }
    return sccs_.emplace(product_, automaton_states, [&](ProductState node) { return reached_.get(node); });
  }

  const FairKripkeStructure& kripke_;
  Ltl& ltl_;
  Labelling labelling_;
  std::optional<Automaton> specialised_;
  const Automaton& automaton_;
  Product product_;
  ProductMap<bool> reached_;
  std::vector<std::unordered_map<Letter, bool>> accepts_stuttering_;
  std::mutex stuttering_;
  std::atomic<bool> has_finite_run_ = false;
  std::atomic<bool> has_stop_ = false;
  std::optional<FairSccs> sccs_;
};

std::vector<Atom> checked_atoms_of(const Ltl& ltl, Ltl::Id formula, const PropertyInfo& property) {
  if (auto atoms = atoms_of(ltl, formula)) return std::move(*atoms);
  throw InputError(property.heading.where,
                   fmt::format("'{}' is past the limit of {} different conditions or temporal operators",
                               property.heading.name, max_atoms),
                   "split it, give it parameters, or move assumptions into 'fair' lines");
}

Disjunct translate_disjunct(Ltl& ltl, Ltl::Id formula, const PropertyInfo& property, const Budget& budget) {
  return {formula, checked_atoms_of(ltl, formula, property), translate(ltl, formula, budget)};
}

struct Refutation {
  /// It has no edges if a limit came while it was being built.
  Run run;
  uint32_t instance = 0;
};

/// Once there is a counterexample, only a shorter finite one is worth more searching.
void seek_refutation(const FairKripkeStructure& kripke, const PropertyInfo& property, std::optional<Refutation>& best) {
  Ltl ltl;
  for (const Ltl::Id formula : ltl.disjuncts(ltl.add(property.formula, false))) {
    const Disjunct disjunct = translate_disjunct(ltl, formula, property, kripke.budget);
    const bool may_be_finite = !disjunct.automaton || disjunct.automaton->accepting_sink;
    for (uint32_t instance = 0; instance < property.instances && (!best || may_be_finite); ++instance) {
      RunSearch search(kripke, ltl, disjunct, instance);
      if (best ? !search.has_finite_run() : !search.has_run()) continue;
      if (!best) best = {{}, instance};
      Run run = search.shortest_run();
      const Run& old = best->run;
      if (old.edges.empty() || old.loop || run.edges.size() < old.edges.size()) best = {std::move(run), instance};
    }
  }
}

}  // namespace

void refuse_oversized_ltl(const PropertyInfo& property) {
  Ltl ltl;
  std::vector formulas{ltl.add(property.formula, false)};
  for (const Formula& trigger : property.triggers) formulas.push_back(ltl.add(trigger, true));
  for (const Ltl::Id formula : formulas) {
    for (const Ltl::Id disjunct : ltl.disjuncts(formula)) checked_atoms_of(ltl, disjunct, property);
  }
}

std::optional<Verdict> refute_ltl(const FairKripkeStructure& kripke, const PropertyInfo& property) {
  std::optional<Refutation> best;
  // A limit that ends the search for a shorter counterexample must not lose the one that was found.
  const std::optional<std::string> limit = kripke.budget.attempt([&] { seek_refutation(kripke, property, best); });
  if (limit && !best) return Incomplete{*limit};
  if (!best) return std::nullopt;
  if (limit && best->run.edges.empty()) return Violated{{.notes = {note_on_lost_trace(*limit)}}};
  const std::string note = best->run.loop ? "this run breaks " : "whatever happens next, this run breaks ";
  return violated_by(kripke.budget, [&] {
    return counterexample(kripke, std::move(best->run), {note + property.describe(best->instance)});
  });
}

bool ltl_trigger_happens(const FairKripkeStructure& kripke, const PropertyInfo& property, const Formula& trigger) {
  Ltl ltl;
  for (const Ltl::Id formula : ltl.disjuncts(ltl.add(trigger, true))) {
    const Disjunct disjunct = translate_disjunct(ltl, formula, property, kripke.budget);
    for (uint32_t instance = 0; instance < property.instances; ++instance) {
      if (RunSearch(kripke, ltl, disjunct, instance).has_run()) return true;
    }
  }
  return false;
}

}  // namespace vervet::temporal
