#include "temporal/automaton.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

#include "search/digraph.hpp"
#include "support/bits.hpp"

namespace vervet::temporal {
namespace {

/// One way to satisfy a formula: what must be true now, and what from the next step on.
struct Term {
  Letter positive = 0;
  Letter negative = 0;
  Marks missing_marks = 0;
  std::vector<Ltl::Id> later;

  size_t size() const {
    return later.size() + static_cast<size_t>(std::popcount(positive | negative) + std::popcount(missing_marks));
  }
  bool asks_no_more_than(const Term& other) const {
    return ((positive & ~other.positive) | (negative & ~other.negative) | (missing_marks & ~other.missing_marks)) ==
               0 &&
           std::ranges::includes(other.later, later);
  }
  auto operator<=>(const Term&) const = default;
};
using Terms = std::vector<Term>;

struct TooLarge {};

template <class Item>
uint64_t bit_for(const std::vector<Item>& items, Item item) {
  return uint64_t{1} << (std::ranges::find(items, item) - items.begin());
}

struct AtomsAndUntils {
  AtomsAndUntils(const Ltl& ltl, Ltl::Id formula) {
    std::set<Ltl::Id> seen{formula};
    for (std::vector<Ltl::Id> pending{formula}; !pending.empty() && fits();) {
      const Ltl::Id next = pending.back();
      pending.pop_back();
      const Ltl::Node& node = ltl[next];
      if (node.op == Ltl::Op::Until) untils.push_back(next);
      if (node.op <= Ltl::Op::NegatedAtom && std::ranges::count(atoms, node.atom) == 0) atoms.push_back(node.atom);
      std::ranges::copy_if(node.operands, std::back_inserter(pending),
                           [&](Ltl::Id operand) { return seen.insert(operand).second; });
    }
  }
  bool fits() const { return std::max(atoms.size(), untils.size()) <= max_atoms; }

  std::vector<Atom> atoms;
  std::vector<Ltl::Id> untils;
};

/// Drops each term that asks more than another (Gastin and Oddoux, "Fast LTL to Büchi automata translation", 2001).
Terms simplified(Terms terms) {
  constexpr size_t most_compared = 256;
  std::ranges::sort(terms,
                    [](const Term& a, const Term& b) { return a.size() != b.size() ? a.size() < b.size() : a < b; });
  Terms kept;
  for (Term& term : terms) {
    const auto rivals = std::span(kept).first(std::min(kept.size(), most_compared));
    const bool is_needless =
        std::ranges::any_of(rivals, [&](const Term& other) { return other.asks_no_more_than(term); });
    if (!is_needless && (kept.empty() || kept.back() != term)) kept.push_back(std::move(term));
  }
  return kept;
}

class Tableau {
 public:
  /// An empty alphabet stands for every letter.
  Tableau(Ltl& ltl, Ltl::Id formula, std::span<const Letter> alphabet, const Budget& budget)
      : ltl_(ltl),
        budget_(budget),
        parts_(ltl, formula),
        alphabet_(alphabet),
        most_transitions_(alphabet.empty() ? 5'000 : 250'000) {
    automaton_.atoms = parts_.atoms;
    state_for(formula);
  }

  Automaton build() {
    size_t transitions = 0;
    for (size_t state = 0; state < automaton_.states.size(); ++state) {
      for (const Term& term : terms_of(automaton_.states[state].formula)) {
        if (++transitions > most_transitions_) throw TooLarge();
        const uint32_t target = state_for(ltl_.junction(Ltl::Op::And, term.later));
        automaton_.states[state].transitions.push_back({term.positive, term.negative, target, term.missing_marks});
      }
    }
    return std::move(automaton_);
  }

 private:
  /// Formulas that expand alike are one state.
  uint32_t state_for(Ltl::Id formula) {
    const auto [known, is_unseen] = state_of_formula_.try_emplace(formula);
    if (!is_unseen) return known->second;
    const auto [entry, is_new] = state_of_terms_.emplace(terms_of(formula), automaton_.states.size());
    terms_seen_ += entry->first.size();
    if (terms_seen_ > 2 * most_transitions_) throw TooLarge();
    if (is_new) automaton_.states.push_back({formula});
    if (entry->first == Terms{Term{}}) automaton_.accepting_sink = entry->second;
    known->second = entry->second;
    return known->second;
  }

  Terms terms_of(Ltl::Id formula) {
    if (alphabet_.empty() || formula == Ltl::tt) return expand(formula);
    Terms terms;
    for (const Letter letter : alphabet_) {
      budget_.throw_if_stopped();
      letter_ = letter;
      expansions_.clear();
      for (const Term& term : expand(formula))
        terms.push_back({letter, ~letter & low_bits(automaton_.atoms.size()), term.missing_marks, term.later});
    }
    return terms;
  }

  Terms literal(const Ltl::Node& node) const {
    const Letter bit = bit_for(automaton_.atoms, node.atom);
    const bool is_positive = node.op == Ltl::Op::Atom;
    if (alphabet_.empty()) return {is_positive ? Term{.positive = bit} : Term{.negative = bit}};
    const bool is_true = ((letter_ & bit) != 0) == is_positive;
    return is_true ? Terms{Term{}} : Terms{};
  }

  Terms both(const Terms& left, const Terms& right) const {
    budget_.throw_if_stopped();
    if (left.size() * right.size() > 2 * most_transitions_) throw TooLarge();
    Terms terms;
    for (const Term& a : left) {
      for (const Term& b : right) {
        if (((a.positive | b.positive) & (a.negative | b.negative)) != 0) continue;
        Term& term = terms.emplace_back(
            Term{a.positive | b.positive, a.negative | b.negative, a.missing_marks | b.missing_marks});
        std::ranges::set_union(a.later, b.later, std::back_inserter(term.later));
      }
    }
    return simplified(std::move(terms));
  }

  static Terms either(Terms left, const Terms& right) {
    left.insert(left.end(), right.begin(), right.end());
    return simplified(std::move(left));
  }

  const Terms& expand(Ltl::Id formula) {
    if (const auto known = expansions_.find(formula); known != expansions_.end()) return known->second;
    const Ltl::Node& node = ltl_[formula];
    Terms terms;
    switch (node.op) {
      case Ltl::Op::Atom:
      case Ltl::Op::NegatedAtom: terms = literal(node); break;
      case Ltl::Op::Next: terms = {{.later = node.operands}}; break;
      case Ltl::Op::And:
        terms.emplace_back();
        for (const Ltl::Id operand : node.operands) terms = both(terms, expand(operand));
        break;
      case Ltl::Op::Or:
        for (const Ltl::Id operand : node.operands) terms = either(std::move(terms), expand(operand));
        break;
      case Ltl::Op::Until:
        terms =
            both(expand(node.operands[0]), {{.missing_marks = bit_for(parts_.untils, formula), .later = {formula}}});
        terms = either(std::move(terms), expand(node.operands[1]));
        break;
      case Ltl::Op::Release:
        terms = either({{.later = {formula}}}, expand(node.operands[0]));
        terms = both(terms, expand(node.operands[1]));
    }
    return expansions_.emplace(formula, std::move(terms)).first->second;
  }

  Ltl& ltl_;
  const Budget& budget_;
  AtomsAndUntils parts_;
  std::span<const Letter> alphabet_;
  size_t most_transitions_;
  size_t terms_seen_ = 0;
  /// The letter of the alphabet for which formulas are being expanded.
  Letter letter_ = 0;
  Automaton automaton_;
  std::map<Ltl::Id, Terms> expansions_;
  std::map<Ltl::Id, uint32_t> state_of_formula_;
  std::map<Terms, uint32_t> state_of_terms_;
};

/// Finds the accepting SCCs, and cuts off the states that lead to none.
void prune(Automaton& automaton) {
  Digraph graph;
  for (const Automaton::State& state : automaton.states) {
    for (const auto& transition : state.transitions) graph.add_edge(transition.target);
    graph.close_node();
  }
  const std::vector<uint32_t> scc_of = strong_components(graph);
  std::vector<std::vector<uint32_t>> sccs(std::ranges::max(scc_of) + 1);
  for (uint32_t state = 0; state < graph.nodes(); ++state) sccs[scc_of[state]].push_back(state);

  // SCCs are numbered so that each comes after those that it leads to.
  std::vector<bool> is_useful(sccs.size());
  for (size_t scc = 0; scc < sccs.size(); ++scc) {
    std::optional<Marks> always_missing;
    for (const uint32_t state : sccs[scc]) {
      for (const auto& transition : automaton.states[state].transitions) {
        if (scc_of[transition.target] == scc)
          always_missing = always_missing.value_or(all_marks) & transition.missing_marks;
        if (is_useful[scc_of[transition.target]]) is_useful[scc] = true;
      }
    }
    if (always_missing != 0) continue;
    is_useful[scc] = true;
    automaton.accepting_sccs.push_back(sccs[scc]);
  }
  for (Automaton::State& state : automaton.states) {
    std::erase_if(state.transitions, [&](const auto& transition) { return !is_useful[scc_of[transition.target]]; });
  }
}

}  // namespace

std::optional<std::vector<Atom>> atoms_of(const Ltl& ltl, Ltl::Id formula) {
  const AtomsAndUntils parts(ltl, formula);
  return parts.fits() ? std::optional(parts.atoms) : std::nullopt;
}

std::optional<Automaton> translate(Ltl& ltl, Ltl::Id formula, const Budget& budget, std::span<const Letter> alphabet) {
  try {
    Automaton automaton = Tableau(ltl, formula, alphabet, budget).build();
    prune(automaton);
    return automaton;
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace vervet::temporal
