#include "search/variable_statistics.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>

namespace vervet {
namespace {

size_t fingerprint(const Value& value) {
  size_t hash = static_cast<size_t>(value.kind);
  boost::hash_combine(hash, value.number);
  if (!value.text.empty()) boost::hash_combine(hash, value.text);
  for (const Value& item : value.items) boost::hash_combine(hash, fingerprint(item));
  return hash;
}

}  // namespace

std::vector<Cardinality> widest_variables(const System& system, const Store& store) {
  constexpr size_t most_shown = 5;
  const uint64_t most_sampled = std::clamp<uint64_t>(4'000'000 / (system.signature().state_bits + 1), 16, 50'000);
  const uint64_t stride = (store.size() / most_sampled) + 1;
  std::vector<Word> state(system.signature().words());
  std::vector<Cardinality> spreads;
  std::vector<std::vector<size_t>> seen;
  for (const Range ids : store.ids()) {
    for (uint64_t first = ids.begin; first < ids.end; first += stride) {
      // An uneven stride, so as not to fall in step with a counter.
      store.load(static_cast<StateId>(
                     std::min<uint64_t>(ids.end - 1, first + (((first * 0x9E3779B97F4A7C15) >> 32) % stride))),
                 state.data());
      const Value variables = system.show_state(state.data());
      seen.resize(variables.items.size());
      for (size_t i = 0; i < seen.size(); ++i) seen[i].push_back(fingerprint(variables.items[i]));
      while (spreads.size() < seen.size()) spreads.push_back({(*variables.keys)[spreads.size()], 0, stride > 1});
    }
  }
  for (size_t i = 0; i < seen.size(); ++i) {
    std::ranges::sort(seen[i]);
    spreads[i].values = seen[i].size() - std::ranges::unique(seen[i]).size();
  }
  std::ranges::stable_sort(spreads, std::greater(), &Cardinality::values);
  spreads.resize(std::min(spreads.size(), most_shown));
  return spreads;
}

}  // namespace vervet
