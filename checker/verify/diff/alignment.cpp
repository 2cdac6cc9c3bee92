#include "verify/diff/alignment.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <unordered_map>

namespace vervet {
namespace {

constexpr uint32_t no_rank = UINT32_MAX;

/// For each value of the old parameter, its rank in the new one.
std::vector<uint32_t> match_values(const Parameter& from, const Parameter& to) {
  std::unordered_map<std::string, uint32_t> ranks;
  for (uint32_t rank = 0; rank < to.size; ++rank) ranks.emplace(meaning_of(to.value(rank)), rank);
  std::vector<uint32_t> matches(from.size, no_rank);
  for (uint32_t rank = 0; rank < from.size; ++rank) {
    if (const auto found = ranks.find(meaning_of(from.value(rank))); found != ranks.end())
      matches[rank] = found->second;
  }
  return matches;
}

/// For each new parameter, the position of the old one. Traces and adapters know arguments by name, so where the names
/// are only put in another order they decide. Otherwise some were renamed, and the positions do.
std::vector<size_t> match_parameters(const ActionInfo& from, const ActionInfo& to) {
  std::vector<size_t> positions(to.parameters.size());
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<size_t> by_name;
  for (const Parameter& parameter : to.parameters) {
    const auto namesake = std::ranges::find(from.parameters, parameter.name, &Parameter::name);
    by_name.push_back(static_cast<size_t>(namesake - from.parameters.begin()));
  }
  return std::ranges::is_permutation(by_name, positions) ? by_name : positions;
}

struct ActionOf {
  const ir::Action* code;
  const ActionInfo* signature;
};

std::vector<ActionOf> actions_of(const Side& side, bool starts) {
  const ActionInfo* signature = side.system.signature().actions.data() + (starts ? 0 : side.model.starts.size());
  std::vector<ActionOf> actions;
  for (const ir::Action& action : starts ? side.model.starts : side.model.actions)
    actions.push_back({&action, signature++});
  return actions;
}

class Aligner {
 public:
  explicit Aligner(Alignment& alignment) : alignment_(alignment) {}

  /// Actions that share a name, as Murphi's rules may, are matched in their order.
  void add_actions(const std::vector<ActionOf>& olds, const std::vector<ActionOf>& news, bool ignore_names) {
    first_open_ = alignment_.stretches.size();
    const auto key = [&](const ActionOf& action) {
      return std::pair(ignore_names ? "" : action.signature->name, action.signature->parameters.size());
    };
    std::map<std::pair<std::string, size_t>, std::deque<ActionOf>> waiting;
    for (const ActionOf& action : news) waiting[key(action)].push_back(action);
    for (const ActionOf& action : olds) {
      std::deque<ActionOf>& namesakes = waiting[key(action)];
      if (namesakes.empty()) {
        add({.old_first = StepId{action.signature->steps.begin}}, action.signature->steps.size());
        continue;
      }
      add_pair(action, namesakes.front());
      namesakes.pop_front();
    }
    for (const auto& entry : waiting) {
      for (const ActionOf& action : entry.second)
        add({.new_first = StepId{action.signature->steps.begin}}, action.signature->steps.size());
    }
  }

 private:
  void add_pair(const ActionOf& old_action, const ActionOf& new_action) {
    const ir::Action& a = *old_action.code;
    const ir::Action& b = *new_action.code;
    Stretch both{.old_first = StepId{old_action.signature->steps.begin},
                 .new_first = StepId{new_action.signature->steps.begin},
                 .one_lacks_result = (a.effect->result == nullptr) != (b.effect->result == nullptr),
                 .same_code = a.effect == b.effect && a.guard == b.guard && a.hooks == b.hooks};
    if (a.effect->result != nullptr && b.effect->result != nullptr && !both.same_code) {
      both.result = alignment_.results.size();
      alignment_.results.emplace_back(*a.effect->result, 0, *b.effect->result, 0);
    }
    const auto ranked_alike = [](const ir::Variable* x, const ir::Variable* y) {
      return Likeness(*x->type, 0, *y->type, 0).is_bitwise();
    };
    const std::vector<size_t> sources = match_parameters(*old_action.signature, *new_action.signature);
    if (std::ranges::is_sorted(sources) &&
        std::ranges::equal(a.effect->parameters, b.effect->parameters, ranked_alike)) {
      add(both, old_action.signature->steps.size());
    } else {
      add_argument_lists(both, *old_action.signature, *new_action.signature, sources);
    }
  }

  void add_argument_lists(Stretch both, const ActionInfo& from, const ActionInfo& to,
                          const std::vector<size_t>& sources) {
    std::vector<std::vector<uint32_t>> matches;
    for (size_t i = 0; i < from.parameters.size(); ++i)
      matches.push_back(match_values(from.parameters[sources[i]], to.parameters[i]));
    std::vector<bool> matched(to.steps.size());
    for (uint32_t list = 0; list < from.steps.size(); ++list) {
      const std::vector<uint32_t> ranks = argument_ranks(from.parameters, list);
      uint32_t other = 0;
      for (size_t i = 0; i < ranks.size() && other != no_rank; ++i) {
        const uint32_t rank = matches[i][ranks[sources[i]]];
        other = rank == no_rank ? no_rank : (other * to.parameters[i].size) + rank;
      }
      if (other != no_rank) matched[other] = true;
      both.old_first = StepId{from.steps.begin + list};
      both.new_first = other == no_rank ? no_step : StepId{to.steps.begin + other};
      add(both, 1);
    }
    for (uint32_t list = 0; list < to.steps.size(); ++list) {
      if (!matched[list]) add({.new_first = StepId{to.steps.begin + list}}, 1);
    }
  }

  /// Lengthens the last stretch where this one only continues it.
  void add(Stretch next, uint32_t count) {
    if (count == 0) return;
    next.steps = {alignment_.steps, alignment_.steps + count};
    alignment_.steps = next.steps.end;
    if (alignment_.stretches.size() > first_open_) {
      Stretch& last = alignment_.stretches.back();
      if (last.in_model(last.old_first, next.steps.begin) == next.old_first &&
          last.in_model(last.new_first, next.steps.begin) == next.new_first && last.result == next.result &&
          last.one_lacks_result == next.one_lacks_result && last.same_code == next.same_code) {
        last.steps.end = next.steps.end;
        return;
      }
    }
    alignment_.stretches.push_back(next);
  }

  Alignment& alignment_;
  size_t first_open_ = 0;
};

}  // namespace

Alignment::Alignment(const Side& old_side, const Side& new_side)
    : has_bounds(old_side.model.front_end.has_value() || new_side.model.front_end.has_value()) {
  Aligner aligner(*this);
  const bool one_start_each = old_side.model.starts.size() == 1 && new_side.model.starts.size() == 1;
  aligner.add_actions(actions_of(old_side, true), actions_of(new_side, true), one_start_each);
  starts = steps;
  aligner.add_actions(actions_of(old_side, false), actions_of(new_side, false), false);

  const auto& olds = old_side.model.state;
  const auto& news = new_side.model.state;
  std::map<std::string_view, size_t> positions;
  for (size_t i = 0; i < news.size(); ++i) positions.emplace(news[i]->name, i);
  same_layout = olds.size() == news.size();
  for (size_t i = 0; i < olds.size(); ++i) {
    const auto found = positions.find(olds[i]->name);
    if (found == positions.end()) {
      same_layout = false;
      continue;
    }
    const ir::Variable& other = *news[found->second];
    shared.emplace_back(i, found->second);
    variables.emplace_back(*olds[i]->type, olds[i]->offset, *other.type, other.offset);
    same_layout &= variables.back().is_bitwise() && olds[i]->offset == other.offset;
  }
}

const Stretch& Alignment::stretch_of(uint32_t step) const {
  return *std::ranges::upper_bound(stretches, step, {}, [](const Stretch& stretch) { return stretch.steps.end; });
}

}  // namespace vervet
