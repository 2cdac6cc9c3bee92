#include "reduction/partial_order/stubborn_sets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "system/expansion.hpp"

namespace vervet::partial_order {
namespace {

/// It is empty where the list would be too long to be of use.
using CaseList = std::optional<std::vector<CaseId>>;

class StubbornSets final : public StepSelector {
 public:
  StubbornSets(const CaseTable& table, const TransitionSystem& system, bool may_ignore_steps, const SearchStatus& known,
               const std::atomic<bool>& stop)
      : table_(table),
        system_(system),
        may_ignore_steps_(may_ignore_steps),
        known_(known),
        longest_list_(std::clamp<size_t>(20'000'000 / (table.size() + 1), 64, 4'096)),
        marks_(table.size()),
        lists_(table.size()),
        changers_(table.slots().size()),
        next_(system.signature(), 1) {
    next_.stop = &stop;
    for (CaseId id = 0; may_ignore_steps && id < table.size(); ++id) {
      if (table[id].may_fail || table.owner(id).can_fail) may_fail_.push_back(id);
    }
  }

  size_t select(const Word* state, std::vector<StepId>& steps) override {
    begin_state(state);
    find_smallest_set();

    steps.clear();
    std::ranges::sort(best_);
    add_steps(best_, steps);
    const size_t chosen = steps.size();
    std::erase_if(enabled_, [&](CaseId id) { return std::ranges::binary_search(best_, id); });
    add_steps(enabled_, steps);
    return chosen;
  }

  bool select_for_proviso(const Word* state, std::vector<StepId>& steps) override {
    if (!may_ignore_steps_) return false;
    steps.clear();
    if (may_fail_.empty()) return true;
    begin_state(state);
    best_ = enabled_;
    if (!grow_from(may_fail_)) return false;
    std::ranges::sort(members_);
    add_steps(members_, steps);
    return true;
  }

 private:
  /// A mark is set if it equals the stamp of the present state, or of the present set.
  struct Marks {
    uint64_t enabled = 0;
    uint64_t tried = 0;
    uint64_t member = 0;
  };
  /// The table's answers about one case, once they have been asked for.
  struct Lists {
    std::optional<CaseList> conflicts;
    /// For each condition, where its slot is below the values that it allows, and where it is not.
    std::vector<std::array<std::optional<CaseList>, 2>> enablers;
  };

  void begin_state(const Word* state) {
    constexpr int64_t work_for_any_state = 2'000;
    work_left_ = work_for_any_state + (4 * static_cast<int64_t>(table_.size()));
    state_ = state;
    enabled_.clear();
    table_.find_enabled(state, enabled_);
    std::ranges::sort(enabled_);
    state_stamp_ = ++stamp_;
    for (const CaseId id : enabled_) marks_[id].enabled = state_stamp_;
  }

  /// Grows a set from each enabled case in turn.
  void find_smallest_set() {
    // Most steps that need no others show it at once, so they are looked for before any set is grown.
    const auto stands_alone = [&](CaseId id) { return conflicts(id) && conflicts(id)->empty() && moves(id); };
    const auto alone = enabled_.size() > 1 ? std::ranges::find_if(enabled_, stands_alone) : enabled_.end();
    best_.assign(alone != enabled_.end() ? alone : enabled_.begin(),
                 alone != enabled_.end() ? alone + 1 : enabled_.end());
    for (const CaseId seed : enabled_) {
      if (best_.size() == 1 || work_left_ < 0) break;
      if (!grow_from({&seed, 1})) {
        marks_[seed].tried = state_stamp_;
      } else if (moves(seed)) {
        marks_[seed].tried = state_stamp_;
        best_.swap(members_);
      }
    }
  }

  /// Returns false as soon as the set is unlikely to be smaller than the best so far.
  bool grow_from(std::span<const CaseId> seeds) {
    ++stamp_;
    members_.clear();
    pending_enabled_.clear();
    pending_disabled_.clear();
    bool is_promising = std::ranges::all_of(seeds, [&](CaseId seed) { return include(seed); });
    for (size_t enabled = 0, disabled = 0; is_promising;) {
      // The disabled cases wait, because the more there is in the set, the cheaper their enablers are.
      const bool has_enabled = enabled < pending_enabled_.size();
      if (!has_enabled && disabled == pending_disabled_.size()) break;
      const CaseList& more =
          has_enabled ? conflicts(pending_enabled_[enabled++]) : cheapest_enablers(pending_disabled_[disabled++]);
      if (!more) return false;
      work_left_ -= std::ssize(*more);
      is_promising = work_left_ >= 0 && std::ranges::all_of(*more, [&](CaseId other) { return include(other); });
    }
    return is_promising;
  }

  bool include(CaseId id) {
    Marks& marks = marks_[id];
    if (std::exchange(marks.member, stamp_) == stamp_) return true;
    if (marks.enabled == state_stamp_) {
      members_.push_back(id);
      pending_enabled_.push_back(id);
      // The set that was grown from an earlier seed is likely to be part of this one.
      return marks.tried != state_stamp_ && members_.size() < best_.size();
    }
    const Owner& owner = table_.owner(id);
    if (owner.kind == Owner::Kind::Atom) return false;
    if (owner.kind == Owner::Kind::Step) {
      pending_disabled_.push_back(id);
    } else if (!is_settled(owner)) {
      const auto is_met = [&](const SlotValues& condition) { return table_.holds(condition, state_); };
      (std::ranges::all_of(table_[id].conditions, is_met) ? pending_enabled_ : pending_disabled_).push_back(id);
    }
    return true;
  }

  /// Whether the search has no more to learn from the predicate.
  bool is_settled(const Owner& owner) const {
    const PropertyStatus& status = known_.properties[owner.property];
    if (owner.kind == Owner::Kind::Trigger) return status.violated || status.triggered[owner.number];
    if (owner.can_fail && !status.failed) return false;
    if (owner.kind == Owner::Kind::Witness) return status.reached[status.representative_of(owner.number)];
    return owner.kind == Owner::Kind::ErrorsOnly || status.violated;
  }

  const CaseList& conflicts(CaseId id) {
    std::optional<CaseList>& list = lists_[id].conflicts;
    if (!list) list = table_.conflicts(id, longest_list_);
    return *list;
  }

  /// Each condition that is false offers two sets. The best adds no enabled case, and few others.
  const CaseList& cheapest_enablers(CaseId id) {
    static const CaseList too_long;
    const std::vector<SlotValues>& conditions = table_[id].conditions;
    const CaseList* cheapest = &too_long;
    size_t least_cost = SIZE_MAX;
    const auto consider = [&](const CaseList& list) {
      if (!list) return;
      constexpr size_t cost_of_enabled = 1'000;
      size_t cost = 0;
      for (auto other = list->begin(); other != list->end() && cost < least_cost; ++other, --work_left_) {
        if (marks_[*other].member != stamp_) cost += marks_[*other].enabled == state_stamp_ ? cost_of_enabled : 1;
      }
      if (cost >= least_cost) return;
      least_cost = cost;
      cheapest = &list;
    };
    for (size_t i = 0; i < conditions.size() && least_cost > 0; ++i) {
      const Word value = table_.value_of(conditions[i].slot, state_);
      if (conditions[i].values.contains(value)) continue;
      consider(changers(conditions[i].slot, value));
      if (least_cost > 0) consider(enablers(id, i, value));
    }
    return *cheapest;
  }

  const CaseList& enablers(CaseId id, size_t index, Word value) {
    const SlotValues& condition = table_[id].conditions[index];
    if (lists_[id].enablers.empty()) lists_[id].enablers.resize(table_[id].conditions.size());
    const bool is_below = static_cast<int64_t>(value) < condition.values.bounds().low;
    std::optional<CaseList>& list = lists_[id].enablers[index][is_below ? 0 : 1];
    if (!list) list = table_.enablers(condition, is_below, longest_list_);
    return *list;
  }

  const CaseList& changers(SlotId slot, Word value) {
    static const CaseList too_many_values;
    constexpr Word most_values = 256;
    if (value >= most_values) return too_many_values;
    std::vector<std::optional<CaseList>>& by_value = changers_[slot];
    if (by_value.empty()) by_value.resize(std::min(most_values, static_cast<Word>(table_.slots()[slot].largest) + 1));
    std::optional<CaseList>& list = by_value[value];
    if (!list) list = table_.changers(slot, value, longest_list_);
    return *list;
  }

  /// A set whose steps change nothing would only make the search take all the others too.
  bool moves(CaseId id) {
    if (table_[id].surely_moves) return true;
    const uint32_t step = table_.owner(id).number;
    next_.moved[0] = 0;
    expand_all(system_, {state_, 1}, {step, step + 1}, next_, [] { return true; });
    return next_.count > 0 && next_.moved[0] != 0;
  }

  /// The cases are in order, so those of one step are next to each other.
  void add_steps(const std::vector<CaseId>& cases, std::vector<StepId>& steps) const {
    for (const CaseId id : cases) {
      const StepId step{table_.owner(id).number};
      if (steps.empty() || steps.back() != step) steps.push_back(step);
    }
  }

  const CaseTable& table_;
  const TransitionSystem& system_;
  bool may_ignore_steps_;
  /// The cases that may be errors, which are never ignored.
  std::vector<CaseId> may_fail_;
  const SearchStatus& known_;
  /// This bounds the memory that the lists take.
  size_t longest_list_;
  std::vector<Marks> marks_;
  std::vector<Lists> lists_;
  /// For each slot and value.
  std::vector<std::vector<std::optional<CaseList>>> changers_;
  Successors next_;

  const Word* state_ = nullptr;
  uint64_t stamp_ = 0;
  uint64_t state_stamp_ = 0;
  int64_t work_left_ = 0;
  /// The enabled cases of steps: all of them, those of the best set so far, and those of the set that is growing.
  std::vector<CaseId> enabled_;
  std::vector<CaseId> best_;
  std::vector<CaseId> members_;
  /// The members whose conflicts or enablers must be added, in the order in which they joined.
  std::vector<CaseId> pending_enabled_;
  std::vector<CaseId> pending_disabled_;
};

}  // namespace

std::unique_ptr<StepSelector> stubborn_set_selector(const CaseTable& table, const TransitionSystem& system,
                                                    bool may_ignore_steps, const SearchStatus& known,
                                                    const std::atomic<bool>& stop) {
  return std::make_unique<StubbornSets>(table, system, may_ignore_steps, known, stop);
}

}  // namespace vervet::partial_order
