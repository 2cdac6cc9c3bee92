#include "search/cluster/shared_proviso.hpp"

#include <algorithm>

namespace vervet {

void SharedProviso::begin_round(std::span<const Range> level) {
  for (const Range ids : level) {
    if (answers_.size() < ids.end) answers_.resize(ids.end, Answer::None);
  }
}

Message SharedProviso::answer(const Parcel& parcel, std::span<const StateId> ids) const {
  Message answers;
  for (size_t i = 0; i < parcel.count; ++i) {
    const CycleProviso::Lead lead = proviso_.lead_of(ids[i]);
    if (lead == CycleProviso::unknown) continue;
    answers.push_back((parcel.sources[i] * 2) + (lead == CycleProviso::to_full_expansion ? 1 : 0));
  }
  return answers;
}

void SharedProviso::note(const Message& answer) {
  for (const Word word : answer) {
    Answer& best = answers_[word / 2];
    best = std::max(best, word % 2 == 1 ? Answer::ToFullExpansion : Answer::Open);
  }
}

std::span<const Range> SharedProviso::end_round(std::span<const Range> level) {
  rest_.clear();
  for (const Range ids : level) {
    for (auto id = ids.begin; id < ids.end; ++id) {
      if (answers_[id] == Answer::Open || proviso_.lead_of(StateId{id}) == CycleProviso::to_full_expansion) continue;
      proviso_.note(StateId{id}, CycleProviso::to_full_expansion);
      if (answers_[id] != Answer::None) continue;
      if (rest_.empty() || rest_.back().end != id) rest_.push_back({id, id});
      ++rest_.back().end;
    }
  }
  return rest_;
}

}  // namespace vervet
