#include "search/cluster/agreement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace vervet {
namespace {

/// A number that may be missing travels as one more than itself, or as 0.
template <class Number>
Word as_word(const std::optional<Number>& number) {
  return number ? static_cast<Word>(*number) + 1 : 0;
}

/// The rest of a status follows from the candidates.
void append_status(Message& message, const SearchStatus& status) {
  message.push_back(status.failed_step ? 1 : 0);
  append_text(message, status.bound.value_or(""));
  for (const PropertyStatus& property : status.properties) {
    message.push_back(property.failed ? 1 : 0);
    message.insert(message.end(), property.triggered.begin(), property.triggered.end());
  }
}

void merge_status(MessageReader& reader, SearchStatus& status) {
  status.failed_step |= reader.word() != 0;
  if (std::string bound = reader.text(); !bound.empty()) status.note_bound(std::move(bound));
  for (PropertyStatus& property : status.properties) {
    property.failed |= reader.word() != 0;
    for (auto&& is_triggered : property.triggered) is_triggered = reader.word() != 0 || is_triggered;
  }
}

void append_candidates(Message& message, const std::map<Target, Candidate>& candidates) {
  for (const auto& [target, candidate] : candidates) {
    message.insert(message.end(), {static_cast<Word>(target.kind), target.property, target.instance});
    message.push_back(static_cast<Word>(candidate.level));
    append_words(message, candidate.state);
    message.insert(message.end(), {number_of(candidate.step), as_word(candidate.predicate), candidate.property,
                                   static_cast<Word>(candidate.truth)});
  }
}

void merge_candidates(MessageReader& reader, SearchStatus& status, std::map<Target, Candidate>& candidates) {
  while (!reader.at_end()) {
    // The parts of a list in braces are evaluated in order.
    const Target target{static_cast<Target::Kind>(reader.word()), reader.word(), static_cast<uint32_t>(reader.word())};
    Candidate candidate{static_cast<int64_t>(reader.word()), reader.words(), static_cast<StepId>(reader.word())};
    if (const Word predicate = reader.word()) candidate.predicate = static_cast<PredicateId>(predicate - 1);
    candidate.property = reader.word();
    candidate.truth = static_cast<Truth>(reader.word());
    merge_candidate(target, std::move(candidate), status, candidates);
  }
}

std::vector<uint64_t*> counts_in(Exploration& found) {
  std::vector<uint64_t*> counts{&found.states, &found.transitions};
  for (uint64_t& count : found.fired) counts.push_back(&count);
  for (uint64_t& count : found.cut) counts.push_back(&count);
  for (CutCount& count : found.cuts) counts.push_back(&count.steps);
  return counts;
}

}  // namespace

void agree_on_start(Cluster& cluster, const SearchStatus& status, const SearchOptions& options, const Budget& budget) {
  // A rank that was stopped while it prepared its reductions has none.
  together(&cluster, "prepared", [&] { budget.throw_if_stopped(); });
  std::string search = fmt::format("{} {} ", options.symmetry != nullptr, options.partial_order != nullptr);
  for (const PropertyStatus& property : status.properties) {
    for (const bool is_reached : property.reached) search += is_reached ? '1' : '0';
  }
  if (const auto rank = cluster.first_to_differ("start", search))
    throw ClusterError(fmt::format("rank {} chose other reductions than rank 0, perhaps for lack of memory", *rank));
}

Standing agree_on_round(Cluster& cluster, const Standing& own, Exploration& found,
                        std::map<Target, Candidate>& candidates, const Symmetry* symmetry) {
  const std::vector<Message> messages = cluster.gather("round", [&](Message& message) {
    message = {own.visited, own.stored, symmetry != nullptr ? as_word(symmetry->refutation()) : 0};
    for (const bool flag : {found.is_abandoned, own.has_ended, found.hit_limit}) message.push_back(flag ? 1 : 0);
    append_text(message, found.cut_short.value_or(""));
    append_status(message, found.status);
    append_candidates(message, candidates);
  });
  Standing all;
  for (const Message& message : messages) {
    MessageReader reader(message);
    all.visited += reader.word();
    const uint64_t stored = reader.word();
    all.stored += stored;
    all.stored_on_fullest_rank = std::max(all.stored_on_fullest_rank, stored);
    if (const Word refutation = reader.word(); refutation != 0 && symmetry != nullptr) symmetry->refute(refutation - 1);
    found.is_abandoned |= reader.word() != 0;
    const bool has_ended = reader.word() != 0;
    const bool hit_limit = reader.word() != 0;
    std::string why = reader.text();
    if (has_ended && !std::exchange(all.has_ended, true)) {
      found.cut_short = std::move(why);
      found.hit_limit = hit_limit;
    }
    merge_status(reader, found.status);
    merge_candidates(reader, found.status, candidates);
  }
  return all;
}

void agree_on_counts(Cluster& cluster, Exploration& found) {
  const std::vector<uint64_t*> counts = counts_in(found);
  const std::vector<Message> messages = cluster.gather("counts", [&](Message& message) {
    for (uint64_t* count : counts) message.push_back(std::exchange(*count, 0));
  });
  for (const Message& message : messages) {
    MessageReader reader(message);
    for (uint64_t* count : counts) *count += reader.word();
  }
}

}  // namespace vervet
