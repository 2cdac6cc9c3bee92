#include "search/cluster/shared_proviso.hpp"

#include <algorithm>

namespace vervet {

void SharedProviso::begin_round(std::span<const IdRange> level) {
  for (const IdRange ids : level) {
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

std::span<const IdRange> SharedProviso::end_round(std::span<const IdRange> level) {
  rest_.clear();
  for (const IdRange ids : level) {
    for (uint32_t id = ids.narrow().begin; id < ids.end; ++id) {
      if (answers_[id] == Answer::Open || proviso_.lead_of(StateId{id}) == CycleProviso::to_full_expansion) continue;
      proviso_.note(StateId{id}, CycleProviso::to_full_expansion);
      if (answers_[id] != Answer::None) continue;
      append_run(rest_, {id, id + 1});
    }
  }
  return rest_;
}

}  // namespace vervet
