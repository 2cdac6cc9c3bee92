#include "reduction/partial_order/case_table.hpp"

#include <algorithm>
#include <map>

namespace vervet::partial_order {

void CaseTable::add(const Owner& owner, std::vector<Case> cases) {
  const Range siblings{static_cast<CaseId>(size()), static_cast<CaseId>(size() + cases.size())};
  for (Case& summary : cases) {
    const auto id = static_cast<CaseId>(size());
    for (const SlotId slot : summary.reads) users_[slot].readers.push_back(id);
    for (const auto& [slot, values] : summary.writes) users_[slot].writers.push_back({id, values});
    for (const auto& [slot, values] : summary.conditions) {
      if (slots_[slot].kind == Slot::Kind::Scalar) users_[slot].testers.push_back({id, values});
    }
    accesses_ += 1 + summary.reads.size() + summary.writes.size() + summary.conditions.size();
    entries_.push_back({std::move(summary), owner, siblings});
  }
}

// ---- Finding the enabled cases

/// The first condition that rules out at least half of its slot's values, and leaves few.
const SlotValues* CaseTable::key_of(const Case& summary) const {
  constexpr uint64_t few_values = 8;
  const auto found = std::ranges::find_if(summary.conditions, [&](const SlotValues& condition) {
    const auto values = static_cast<uint64_t>(slots_[condition.slot].largest) + 1;
    const bool is_affordable = values <= 64 + (4 * users_[condition.slot].testers.size());
    return is_affordable && condition.values.size() <= std::min(few_values, values / 2);
  });
  return found != summary.conditions.end() ? &*found : nullptr;
}

void CaseTable::index_steps() {
  std::map<SlotId, std::vector<std::vector<CaseId>>> by_slot;
  for (CaseId id = 0; id < size(); ++id) {
    if (owner(id).kind != Owner::Kind::Step) continue;
    const SlotValues* key = key_of(entries_[id].summary);
    if (key == nullptr) {
      without_key_.push_back(id);
      continue;
    }
    std::vector<std::vector<CaseId>>& by_value = by_slot[key->slot];
    by_value.resize(static_cast<size_t>(slots_[key->slot].largest) + 1);
    const ir::Interval bounds = key->values.bounds();
    for (auto value = static_cast<Word>(bounds.low); value <= static_cast<Word>(bounds.high); ++value) {
      if (key->values.contains(value)) by_value[value].push_back(id);
    }
  }
  for (auto& [slot, cases] : by_slot) keys_.push_back({slot, std::move(cases)});
}

void CaseTable::find_enabled(const Word* state, std::vector<CaseId>& out) const {
  const auto add_enabled = [&](const std::vector<CaseId>& candidates) {
    for (const CaseId id : candidates) {
      const auto is_met = [&](const SlotValues& condition) { return holds(condition, state); };
      if (std::ranges::all_of(entries_[id].summary.conditions, is_met)) out.push_back(id);
    }
  };
  add_enabled(without_key_);
  for (const Key& key : keys_) add_enabled(key.cases[value_of(key.slot, state)]);
}

// ---- Relations

ValueSet CaseTable::allowed(CaseId id, SlotId slot) const {
  const std::vector<SlotValues>& conditions = entries_[id].summary.conditions;
  const auto found = std::ranges::find(conditions, slot, &SlotValues::slot);
  return found != conditions.end() ? found->values : slots_[slot].values();
}

bool CaseTable::are_compatible(CaseId a, CaseId b) const {
  return std::ranges::all_of(entries_[a].summary.conditions, [&](const SlotValues& condition) {
    return condition.values.overlaps(allowed(b, condition.slot));
  });
}

std::optional<std::vector<CaseId>> CaseTable::conflicts(CaseId id, size_t most) const {
  const Entry& entry = entries_[id];
  std::vector<CaseId> found;
  // A step is taken as a whole, whichever of its enabled cases it then follows.
  for (CaseId sibling = entry.siblings.begin; sibling < entry.siblings.end; ++sibling) {
    if (entry.owner.kind == Owner::Kind::Step) found.push_back(sibling);
  }
  size_t seen = 0;
  const auto add_those = [&](const std::vector<Use>& uses, const auto& matters) {
    seen += uses.size();
    for (const Use& use : seen <= most ? uses : std::span<const Use>()) {
      if (matters(use.values)) found.push_back(use.id);
    }
  };
  const auto always = [](const ValueSet&) { return true; };
  for (const SlotId slot : entry.summary.reads) add_those(users_[slot].writers, always);
  for (const SlotValues& condition : entry.summary.conditions) {
    if (slots_[condition.slot].kind != Slot::Kind::Scalar) continue;
    add_those(users_[condition.slot].writers,
              [&](const ValueSet& written) { return !condition.values.includes(written); });
  }
  for (const SlotValues& write : entry.summary.writes) {
    const Users& users = users_[write.slot];
    add_those(users.writers, always);
    add_those(users.testers, [&](const ValueSet& tested) { return !tested.includes(write.values); });
    seen += users.readers.size();
    if (seen <= most) found.insert(found.end(), users.readers.begin(), users.readers.end());
  }
  if (seen > most) return std::nullopt;
  std::ranges::sort(found);
  found.erase(std::ranges::unique(found).begin(), found.end());
  std::erase_if(found, [&](CaseId other) { return other == id || !are_compatible(id, other); });
  return found;
}

std::optional<std::vector<CaseId>> CaseTable::enablers(const SlotValues& condition, bool is_below, size_t most) const {
  const bool is_list = slots_[condition.slot].kind == Slot::Kind::Head;
  if (is_list && condition.values != ValueSet(condition.values.bounds())) return std::nullopt;
  // A list that is too short needs a write to its tail, and one that is too long needs a write to its head.
  const std::vector<Use>& writers = users_[condition.slot + (is_list && is_below ? 1 : 0)].writers;
  if (writers.size() > most) return std::nullopt;
  std::vector<CaseId> found;
  for (const auto& [id, written] : writers) {
    const bool needs_it_already = !is_list && condition.values.includes(allowed(id, condition.slot));
    if (!needs_it_already && (is_list || written.overlaps(condition.values))) found.push_back(id);
  }
  return found;
}

std::optional<std::vector<CaseId>> CaseTable::changers(SlotId slot, Word value, size_t most) const {
  const bool is_list = slots_[slot].kind == Slot::Kind::Head;
  const ValueSet same({static_cast<int64_t>(value), static_cast<int64_t>(value)});
  std::vector<CaseId> found;
  for (const Users& users : std::span(users_).subspan(slot, is_list ? 2 : 1)) {
    if (users.writers.size() > most) return std::nullopt;
    for (const auto& [id, written] : users.writers) {
      if (allowed(id, slot).contains(value) && (is_list || written != same)) found.push_back(id);
    }
  }
  return found;
}

}  // namespace vervet::partial_order
