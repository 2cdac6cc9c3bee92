#include "temporal/automaton.hpp"

#include <algorithm>
#include <bit>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/strong_components.hpp>
#include <set>

#include "support/bits.hpp"

namespace vervet::temporal {
namespace {

/// One way to satisfy a formula: what must be true now, and what from the next step on.
struct Term {
  Letter holds = 0;
  Letter fails = 0;
  uint64_t postponed = 0;
  std::vector<Ltl::Id> later;

  size_t size() const {
    return later.size() + static_cast<size_t>(std::popcount(holds | fails) + std::popcount(postponed));
  }
  bool asks_no_more_than(const Term& other) const {
    return ((holds & ~other.holds) | (fails & ~other.fails) | (postponed & ~other.postponed)) == 0 &&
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

struct Inventory {
  Inventory(const Ltl& ltl, Ltl::Id formula) {
    std::set<Ltl::Id> seen{formula};
    for (std::vector<Ltl::Id> pending{formula}; !pending.empty() && fits();) {
      const Ltl::Id next = pending.back();
      pending.pop_back();
      const Ltl::Node& node = ltl[next];
      if (node.op == Ltl::Op::Until) untils.push_back(next);
      if (node.op <= Ltl::Op::Fails && std::ranges::count(atoms, node.atom) == 0) atoms.push_back(node.atom);
      std::ranges::copy_if(node.operands, std::back_inserter(pending),
                           [&](Ltl::Id operand) { return seen.insert(operand).second; });
    }
  }
  bool fits() const { return std::max(atoms.size(), untils.size()) <= most_atoms; }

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
  /// With no letters, for all.
  Tableau(Ltl& ltl, Ltl::Id formula, std::span<const Letter> letters, const Budget& budget)
      : ltl_(ltl),
        budget_(budget),
        inventory_(ltl, formula),
        letters_(letters),
        most_transitions_(letters.empty() ? 5'000 : 250'000) {
    automaton_.atoms = inventory_.atoms;
    state_for(formula);
  }

  Automaton build() {
    size_t transitions = 0;
    for (size_t state = 0; state < automaton_.states.size(); ++state) {
      for (const Term& term : terms_of(automaton_.states[state].formula)) {
        if (++transitions > most_transitions_) throw TooLarge();
        const uint32_t target = state_for(ltl_.junction(Ltl::Op::And, term.later));
        automaton_.states[state].transitions.push_back({term.holds, term.fails, target, term.postponed});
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
    if (entry->first == Terms(1)) automaton_.satisfied = entry->second;
    return known->second = entry->second;
  }

  Terms terms_of(Ltl::Id formula) {
    if (letters_.empty() || formula == Ltl::yes) return expand(formula);
    Terms terms;
    for (const Letter letter : letters_) {
      letter_ = letter;
      expansions_.clear();
      for (const Term& term : expand(formula))
        terms.push_back({letter, ~letter & low_bits(automaton_.atoms.size()), term.postponed, term.later});
    }
    return terms;
  }

  Terms literal(const Ltl::Node& node) const {
    const Letter bit = bit_for(automaton_.atoms, node.atom);
    if (!letters_.empty()) return Terms(((letter_ & bit) != 0) == (node.op == Ltl::Op::Holds) ? 1 : 0);
    return {node.op == Ltl::Op::Holds ? Term{.holds = bit} : Term{.fails = bit}};
  }

  Terms both(const Terms& left, const Terms& right) const {
    budget_.throw_if_stopped();
    if (left.size() * right.size() > 2 * most_transitions_) throw TooLarge();
    Terms terms;
    for (const Term& a : left) {
      for (const Term& b : right) {
        if (((a.holds | b.holds) & (a.fails | b.fails)) != 0) continue;
        Term& term = terms.emplace_back(Term{a.holds | b.holds, a.fails | b.fails, a.postponed | b.postponed});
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
      case Ltl::Op::Holds:
      case Ltl::Op::Fails: terms = literal(node); break;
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
            both(expand(node.operands[0]), {{.postponed = bit_for(inventory_.untils, formula), .later = {formula}}});
        terms = either(std::move(terms), expand(node.operands[1]));
        break;
      case Ltl::Op::Release:
        terms = either({{.later = {formula}}}, expand(node.operands[0]));
        terms = both(terms, expand(node.operands[1]));
    }
    return expansions_[formula] = std::move(terms);
  }

  Ltl& ltl_;
  const Budget& budget_;
  Inventory inventory_;
  std::span<const Letter> letters_;
  size_t most_transitions_;
  size_t terms_seen_ = 0;
  /// The one that is being expanded for.
  Letter letter_ = 0;
  Automaton automaton_;
  std::map<Ltl::Id, Terms> expansions_;
  std::map<Ltl::Id, uint32_t> state_of_formula_;
  std::map<Terms, uint32_t> state_of_terms_;
};

/// Finds the accepting parts, and cuts off the states that lead to none.
void prune(Automaton& automaton) {
  const size_t count = automaton.states.size();
  boost::adjacency_list<> graph(count);
  for (size_t state = 0; state < count; ++state) {
    for (const auto& transition : automaton.states[state].transitions) add_edge(state, transition.target, graph);
  }
  std::vector<size_t> part_of(count);
  std::vector<std::vector<uint32_t>> parts(strong_components(graph, part_of.data()));
  for (uint32_t state = 0; state < count; ++state) parts[part_of[state]].push_back(state);

  // Parts are numbered so that each comes after those that it leads to.
  std::vector<bool> is_useful(parts.size());
  for (size_t part = 0; part < parts.size(); ++part) {
    std::optional<uint64_t> always_postponed;
    for (const uint32_t state : parts[part]) {
      for (const auto& transition : automaton.states[state].transitions) {
        if (part_of[transition.target] == part)
          always_postponed = always_postponed.value_or(~uint64_t{0}) & transition.postponed;
        if (is_useful[part_of[transition.target]]) is_useful[part] = true;
      }
    }
    if (always_postponed != 0) continue;
    is_useful[part] = true;
    automaton.accepting_parts.push_back(parts[part]);
  }
  for (Automaton::State& state : automaton.states) {
    std::erase_if(state.transitions, [&](const auto& transition) { return !is_useful[part_of[transition.target]]; });
  }
}

}  // namespace

std::optional<std::vector<Atom>> atoms_of(const Ltl& ltl, Ltl::Id formula) {
  const Inventory inventory(ltl, formula);
  return inventory.fits() ? std::optional(inventory.atoms) : std::nullopt;
}

std::optional<Automaton> translate(Ltl& ltl, Ltl::Id formula, const Budget& budget) {
  return translate_for(ltl, formula, {}, budget);
}

std::optional<Automaton> translate_for(Ltl& ltl, Ltl::Id formula, std::span<const Letter> letters,
                                       const Budget& budget) {
  try {
    Automaton automaton = Tableau(ltl, formula, letters, budget).build();
    prune(automaton);
    return automaton;
  } catch (const TooLarge&) {
    return std::nullopt;
  }
}

}  // namespace vervet::temporal
