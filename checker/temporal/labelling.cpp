#include "temporal/labelling.hpp"

#include <algorithm>
#include <set>

namespace vervet::temporal {
namespace {

/// Sets `bit` in the letter of each case that makes the atom true. The letters are `width` bytes each.
void label(const FairKripkeStructure& kripke, Atom atom, uint32_t instance, PredicateBatch cases, uint8_t* letters,
           size_t width, size_t bit) {
  std::vector<Truth> truths(cases.count);
  cases.stop = &kripke.budget.stop_flag();
  kripke.system.test(atom.predicate, {atom.offset + instance, atom.offset + instance + 1}, cases, truths.data());
  kripke.budget.throw_if_stopped();
  // A complete search has found no error in the property's own atoms. A trigger that is an error has not happened.
  if (!kripke.is_complete && std::ranges::find(truths, Truth::Error) != truths.end()) throw AtomFailed();
  for (size_t i = 0; i < truths.size(); ++i)
    letters[(i * width) + (bit / 8)] |= static_cast<uint8_t>((truths[i] == Truth::True ? 1U : 0U) << (bit % 8));
}

}  // namespace

StateSet states_where(const FairKripkeStructure& kripke, Atom atom, uint32_t instance) {
  StateSet states(kripke.size, &kripke.budget.memory());
  kripke.for_each_batch_at_once([&](uint32_t first, StateBatch batch) {
    label(kripke, atom, instance, {batch.words, batch.count}, &states[first], 1, 0);
  });
  return states;
}

Labelling::Labelling(const FairKripkeStructure& kripke, std::span<const Atom> atoms, uint32_t instance)
    : width_((atoms.size() + 7) / 8),
      used_(low_bits(atoms.size())),
      of_states_((kripke.size * width_) + sizeof(Letter), &kripke.budget.memory()),
      of_steps_(&kripke.budget.memory()),
      first_step_(&kripke.budget.memory()) {
  for (size_t bit = 0; bit < atoms.size(); ++bit) {
    if (kripke.signature.predicate(atoms[bit].predicate).scope != PredicateInfo::Scope::State)
      step_atoms_ |= Letter{1} << bit;
  }
  kripke.for_each_batch_at_once([&](uint32_t first, StateBatch batch) {
    for (size_t bit = 0; bit < atoms.size(); ++bit) {
      if (((step_atoms_ >> bit) & 1) == 0)
        label(kripke, atoms[bit], instance, {batch.words, batch.count}, &of_states_[first * width_], width_, bit);
    }
  });
  if (step_atoms_ != 0) label_steps(kripke, atoms, instance);
}

Labelling::Labelling(const StateSet& states) : of_states_(states.size() + sizeof(Letter), states.get_allocator()) {
  std::ranges::copy(states, of_states_.begin());
}

std::vector<Letter> Labelling::alphabet(const FairKripkeStructure& kripke) const {
  std::set<Letter> letters;
  for (const Range ids : kripke.ids) {
    for (uint32_t id = ids.begin; id < ids.end; ++id) {
      kripke.budget.throw_if_stopped();
      const uint32_t last = step_atoms_ != 0 ? kripke.graph.edges(StateId{id}).size() : 0;
      for (uint32_t edge = 0; edge <= last; ++edge) letters.insert(of_state(StateId{id}) | of_step(StateId{id}, edge));
    }
  }
  return {letters.begin(), letters.end()};
}

void Labelling::label_steps(const FairKripkeStructure& kripke, std::span<const Atom> atoms, uint32_t instance) {
  first_step_.resize(kripke.size + 1);
  for (uint32_t id = 0; id < kripke.size; ++id)
    first_step_[id + 1] = first_step_[id] + kripke.graph.edges(StateId{id}).size() + 1;
  of_steps_.resize((first_step_.back() * width_) + sizeof(Letter));
  kripke.for_each_batch_at_once([&](uint32_t first, StateBatch batch) {
    BigVector<TransitionSource> origins(&kripke.budget.memory());
    origins.reserve(first_step_[first + batch.count] - first_step_[first]);
    for (uint32_t i = 0; i < batch.count; ++i) {
      for (const Edge edge : kripke.graph.edges(StateId{first + i})) origins.push_back({i, edge.step});
      origins.push_back({i, no_step});
    }
    const PredicateBatch cases{batch.words, static_cast<uint32_t>(origins.size()), origins.data()};
    for (size_t bit = 0; bit < atoms.size(); ++bit) {
      if (((step_atoms_ >> bit) & 1) != 0)
        label(kripke, atoms[bit], instance, cases, &of_steps_[first_step_[first] * width_], width_, bit);
    }
  });
}

}  // namespace vervet::temporal
