#include "search/variable_statistics.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "support/hash.hpp"

namespace vervet {
namespace {

size_t fingerprint(const Value& value) {
  size_t hash = static_cast<size_t>(value.kind);
  boost::hash_combine(hash, value.number);
  if (!value.text.empty()) boost::hash_combine(hash, value.text);
  for (const Value& item : value.items) boost::hash_combine(hash, fingerprint(item));
  return hash;
}

std::vector<Cardinality> count_values(const ModelSignature& signature, const Presenter& presenter, const Store& store,
                                      const std::atomic<bool>& stop) {
  constexpr uint64_t most_bits_sampled = 4'000'000;
  const uint64_t most_sampled = std::clamp<uint64_t>(most_bits_sampled / (signature.state_bits + 1), 16, 50'000);
  const uint64_t stride = (store.size() / most_sampled) + 1;
  std::vector<Word> state(signature.words());
  Value variables;
  std::vector<boost::unordered_flat_set<size_t>> seen;
  for (const IdRange ids : store.all_ids()) {
    for (uint64_t first = ids.begin; first < ids.end; first += stride) {
      throw_if_set(&stop);
      // An even stride could fall in step with a counter, and see only one of its values.
      const uint64_t id = std::min<uint64_t>(ids.end - 1, first + (fibonacci_hash(first, 32) % stride));
      store.load({id, id + 1}, state.data());
      variables = presenter.show_state(state.data());
      seen.resize(variables.items.size());
      for (size_t i = 0; i < seen.size(); ++i) seen[i].insert(fingerprint(variables.items[i]));
    }
  }
  std::vector<Cardinality> counts;
  counts.reserve(seen.size());
  for (size_t i = 0; i < seen.size(); ++i) counts.push_back({(*variables.keys)[i], seen[i].size(), stride > 1});
  return counts;
}

}  // namespace

std::vector<Cardinality> widest_variables(const ModelSignature& signature, const Presenter& presenter,
                                          const Store& store, const Budget& budget) {
  constexpr size_t most_shown = 5;
  std::vector<Cardinality> counts;
  budget.attempt([&] { counts = count_values(signature, presenter, store, budget.grace_flag()); });
  std::ranges::stable_sort(counts, std::greater(), &Cardinality::values);
  counts.resize(std::min(counts.size(), most_shown));
  return counts;
}

}  // namespace vervet
