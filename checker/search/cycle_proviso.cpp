#include "search/cycle_proviso.hpp"

#include <algorithm>

namespace vervet {

void CycleProviso::begin_round(std::span<const IdRange> states) {
  for (const IdRange ids : states) {
    if (leads_.size() < ids.end) leads_.resize(ids.end, open);
    std::fill_n(&leads_[ids.begin], ids.size(), unknown);
  }
}

CycleProviso::Lead CycleProviso::lead_of(StateId state) const {
  constexpr int most_leads = 64;
  Lead lead = number_of(state);
  for (int followed = 0; followed < most_leads; ++followed) {
    if (lead >= leads_.size() || leads_[lead] == open) return lead;
    lead = leads_[lead];
  }
  return unknown;
}

}  // namespace vervet
