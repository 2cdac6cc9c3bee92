#include "reduction/symmetry/refined_types.hpp"

#include <algorithm>

#include "ir/meaning.hpp"
#include "ir/refinement.hpp"
#include "reduction/symmetry/layout.hpp"

namespace vervet::symmetry {
namespace {

/// Ours and theirs. A null stands for anything that is not symmetric.
using TypePairs = std::set<std::pair<const ir::Type*, const ir::Type*>>;

void pair_types(const ir::Type* ours, const ir::Type* theirs, TypePairs& pairs) {
  using enum ir::Type::Kind;
  ours = ours != nullptr ? ours->required() : nullptr;
  theirs = theirs != nullptr ? theirs->required() : nullptr;
  if (ours == nullptr || theirs == nullptr || (ours->is(Symmetric) != theirs->is(Symmetric) && !ours->is(Nothing))) {
    for (const ir::Type* type : ours != nullptr ? symmetric_types_in(*ours) : std::vector<const ir::Type*>())
      pairs.emplace(type, nullptr);
    for (const ir::Type* type : theirs != nullptr ? symmetric_types_in(*theirs) : std::vector<const ir::Type*>())
      pairs.emplace(nullptr, type);
  } else if (ours->is(Symmetric)) {
    pairs.emplace(ours, theirs);
  } else if (ours->element != nullptr) {
    pair_types(ours->index, theirs->index, pairs);
    pair_types(ours->element, theirs->element, pairs);
  } else {
    // Fields and members are matched by name. A member that the other model lacks matches nothing, whatever it holds.
    for (size_t i = 0; i < ours->parts.size(); ++i) {
      const auto other = static_cast<size_t>(std::ranges::find(theirs->names, ours->names[i]) - theirs->names.begin());
      pair_types(ours->parts[i], other < theirs->parts.size() ? theirs->parts[other] : nullptr, pairs);
    }
  }
}

}  // namespace

std::map<const ir::Type*, const ir::Type*> counterparts_in(const ir::Model& model, const ir::Refinement& refinement) {
  const ir::Model& abstract = *refinement.abstract;
  TypePairs pairs;
  size_t mapped = 0;
  for (const ir::Variable* variable : abstract.state) {
    if (!variable->history) pair_types(refinement.mapping[mapped++]->result, variable->type, pairs);
  }
  for (size_t action = 0; action < refinement.namesakes.size(); ++action) {
    const std::optional<size_t> namesake = refinement.namesakes[action];
    if (!namesake) continue;
    const ir::Action& ours = model.actions[action];
    const ir::Action& theirs = abstract.actions[*namesake];
    const std::vector<size_t> sources = match_arguments(ours, theirs);
    for (size_t i = 0; i < sources.size(); ++i)
      pair_types(argument_types(ours)[sources[i]], argument_types(theirs)[i], pairs);
    pair_types(ours.effect->result, theirs.effect->result, pairs);
  }
  std::map<const ir::Type*, const ir::Type*> counterparts;
  for (const auto& pair : pairs) {
    if (pair.first == nullptr) continue;
    const auto overlaps = [&](const auto& other) { return other.first == pair.first || other.second == pair.second; };
    const bool is_one_to_one = pair.second != nullptr && pair.first->count == pair.second->count &&
                               std::ranges::count_if(pairs, overlaps) == 1;
    counterparts[pair.first] = is_one_to_one ? pair.second : nullptr;
  }
  return counterparts;
}

}  // namespace vervet::symmetry
