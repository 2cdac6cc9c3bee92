#include "temporal/letters.hpp"

#include <set>

namespace vervet::temporal {
namespace {

/// Sets bit `bit` in each letter, from `letters` on, whose case makes the atom true.
void label(const Runs& runs, Atom atom, uint32_t instance, PredicateBatch cases, uint8_t* letters, size_t width,
           size_t bit) {
  std::vector<Truth> truths(cases.count);
  cases.stop = &runs.budget.stop_flag();
  runs.system.test(atom.predicate, {atom.offset + instance, atom.offset + instance + 1}, cases, truths.data());
  runs.budget.throw_if_stopped();
  // A complete search has found no error in the property's own atoms. A trigger that is an error has not happened.
  if (!runs.is_complete && std::ranges::find(truths, Truth::Error) != truths.end()) throw AtomFailed();
  for (size_t i = 0; i < truths.size(); ++i)
    letters[(i * width) + (bit / 8)] |= static_cast<uint8_t>((truths[i] == Truth::True ? 1U : 0U) << (bit % 8));
}

}  // namespace

StateSet states_where(const Runs& runs, Atom atom, uint32_t instance) {
  StateSet states(runs.size, &runs.budget.memory());
  runs.for_each_batch([&](uint32_t first, StateBatch batch) {
    label(runs, atom, instance, {batch.words, batch.count}, &states[first], 1, 0);
  });
  return states;
}

Letters::Letters(const Runs& runs, std::span<const Atom> atoms, uint32_t instance)
    : width_((atoms.size() + 7) / 8),
      used_(low_bits(atoms.size())),
      of_states_((runs.size * width_) + sizeof(Letter), &runs.budget.memory()),
      of_steps_(&runs.budget.memory()),
      first_step_(&runs.budget.memory()) {
  for (size_t bit = 0; bit < atoms.size(); ++bit) {
    if (runs.signature.predicate(atoms[bit].predicate).scope != PredicateInfo::Scope::State)
      step_atoms_ |= Letter{1} << bit;
  }
  runs.for_each_batch([&](uint32_t first, StateBatch batch) {
    for (size_t bit = 0; bit < atoms.size(); ++bit) {
      if (((step_atoms_ >> bit) & 1) == 0)
        label(runs, atoms[bit], instance, {batch.words, batch.count}, &of_states_[first * width_], width_, bit);
    }
  });
  if (step_atoms_ != 0) label_steps(runs, atoms, instance);
}

Letters::Letters(const StateSet& states) : of_states_(states.size() + sizeof(Letter), states.get_allocator()) {
  std::ranges::copy(states, of_states_.begin());
}

std::vector<Letter> Letters::all(const Runs& runs) const {
  std::set<Letter> letters;
  for (const Range ids : runs.ids) {
    for (uint32_t id = ids.begin; id < ids.end; ++id) {
      const uint32_t last = step_atoms_ != 0 ? runs.graph.edges(StateId{id}).size() : 0;
      for (uint32_t edge = 0; edge <= last; ++edge) letters.insert(of_state(StateId{id}) | of_step(StateId{id}, edge));
    }
  }
  return {letters.begin(), letters.end()};
}

void Letters::label_steps(const Runs& runs, std::span<const Atom> atoms, uint32_t instance) {
  first_step_.resize(runs.size + 1);
  for (uint32_t id = 0; id < runs.size; ++id)
    first_step_[id + 1] = first_step_[id] + runs.graph.edges(StateId{id}).size() + 1;
  of_steps_.resize((first_step_.back() * width_) + sizeof(Letter));
  BigVector<TransitionSource> origins(&runs.budget.memory());
  runs.for_each_batch([&](uint32_t first, StateBatch batch) {
    origins.clear();
    for (uint32_t i = 0; i < batch.count; ++i) {
      for (const Edge edge : runs.graph.edges(StateId{first + i})) origins.push_back({i, edge.step});
      origins.push_back({i, no_step});
    }
    const PredicateBatch cases{batch.words, static_cast<uint32_t>(origins.size()), origins.data()};
    for (size_t bit = 0; bit < atoms.size(); ++bit) {
      if (((step_atoms_ >> bit) & 1) != 0)
        label(runs, atoms[bit], instance, cases, &of_steps_[first_step_[first] * width_], width_, bit);
    }
  });
}

}  // namespace vervet::temporal
