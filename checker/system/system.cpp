#include "system/system.hpp"

#include "support/budget.hpp"

namespace vervet {

Successors::Successors(const ModelSignature& signature, uint32_t room)
    : words(signature.words()),
      result_words(signature.result_words),
      capacity(room),
      states(room * words),
      origins(room),
      results(room * result_words),
      moved(std::min(room, max_batch)),
      fired(signature.actions.size()) {}

std::vector<Truth> TransitionSystem::test_instances(PredicateId predicate, const PredicateBatch& one) const {
  std::vector<Truth> truths(signature().predicate(predicate).instances);
  test(predicate, {0, static_cast<uint32_t>(truths.size())}, one, truths.data());
  throw_if_set(one.stop);
  return truths;
}

}  // namespace vervet
