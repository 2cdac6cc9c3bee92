#include "testing/separating_sequences.hpp"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

namespace vervet::testing {

void SeparatingSequences::allow_work(int64_t in_all, int64_t for_one_rival) {
  work_left_ = in_all;
  work_for_one_rival_ = for_one_rival;
}

SeparatingSequences::Answer SeparatingSequences::advance(testgen::Node state, uint32_t request,
                                                         const VisibleMachine::Move* right, Rival& rival,
                                                         testgen::EdgeId faulty) {
  --work_left_;
  const VisibleMachine::Move* move = machine_.find(rival.node, request);
  if (move != nullptr && !move->is_predictable) return Answer::Unknown;
  if (machine_.has_refusals && (move == nullptr) != (right == nullptr)) return Answer::Differs;
  if ((move != nullptr ? move->reply : 0) != (right != nullptr ? right->reply : 0)) return Answer::Differs;
  rival.last_edge = move != nullptr ? move->edge : testgen::none;
  rival.node = move != nullptr && move->edge == faulty ? rival.origin : after(rival.node, move);
  if (!machine_.look_alike(after(state, right), rival.node)) return Answer::Differs;
  return machine_.are_equivalent(after(state, right), rival.node) ? Answer::Merged : Answer::Same;
}

/// A breadth-first search of pairs of states.
SeparatingSequences::Search SeparatingSequences::shortest(testgen::Node state, Rival rival, testgen::EdgeId faulty) {
  constexpr int64_t work_for_a_pair = 16;
  struct Pair {
    testgen::Node state;
    testgen::Node rival;
    uint32_t parent = 0;
    uint32_t request = 0;

    uint64_t key() const { return (uint64_t{state} << 32) | rival; }
  };
  std::vector<Pair> pairs{{state, rival.node}};
  boost::unordered_flat_set<uint64_t> seen{pairs[0].key()};
  const int64_t work_at_the_end = std::max<int64_t>(work_left_ - work_for_one_rival_, 0);
  bool is_proof = true;
  for (uint32_t index = 0; index < pairs.size(); ++index) {
    budget_.throw_if_stopped();
    work_left_ -= work_for_a_pair;
    if (work_left_ <= work_at_the_end) return {};
    const Pair pair = pairs[index];
    if (const auto known = inseparable_.find(pair.key()); known != inseparable_.end() && faulty == testgen::none) {
      is_proof &= known->second;
      continue;
    }
    Sequence found;
    const auto send = [&](uint32_t request, const VisibleMachine::Move* right) {
      Rival next{rival.origin, pair.rival};
      const bool is_predictable = right == nullptr || right->is_predictable;
      const Answer answer = is_predictable ? advance(pair.state, request, right, next, faulty) : Answer::Unknown;
      is_proof &= answer != Answer::Unknown;
      if (answer == Answer::Differs) found = {request};
      if (answer != Answer::Same) return;
      const Pair onward{after(pair.state, right), next.node, index, request};
      if (seen.insert(onward.key()).second) pairs.push_back(onward);
    };
    for (const VisibleMachine::Move& move : machine_.moves_of(pair.state)) {
      if (found.empty()) send(move.request, &move);
    }
    for (const VisibleMachine::Move& move : machine_.moves_of(pair.rival)) {
      if (!found.empty() || !machine_.has_refusals || machine_.find(pair.state, move.request) != nullptr) continue;
      if (machine_.may_be_refused(move.request)) {
        send(move.request, nullptr);
      } else {
        is_proof = false;
      }
    }
    if (found.empty()) continue;
    for (uint32_t at = index; at != 0; at = pairs[at].parent) found.push_back(pairs[at].request);
    std::ranges::reverse(found);
    return {std::move(found)};
  }
  // With a faulty edge, a pair that has merged could part again.
  if (faulty != testgen::none) return {};
  for (const Pair& pair : pairs) inseparable_.try_emplace(pair.key(), is_proof);
  return {.is_impossible = is_proof};
}

Identifier SeparatingSequences::identify(testgen::Node state, std::vector<testgen::Node> rivals,
                                         testgen::EdgeId faulty) {
  Identifier identifier;
  while (!rivals.empty()) {
    std::vector<Rival> alive;
    for (const testgen::Node origin : std::exchange(rivals, {})) alive.push_back({origin, origin});
    work_left_ -= std::ssize(alive) / 8;
    Sequence sequence;
    for (testgen::Node node = state; !alive.empty();) {
      if (!has_work_left()) return {.is_whole = false};
      const Search search = shortest(node, alive.back(), faulty);
      if (search.sequence.empty()) {
        if (!sequence.empty()) rivals.push_back(alive.back().origin);
        identifier.is_whole &= search.is_impossible || !sequence.empty();
        alive.pop_back();
      }
      for (const uint32_t request : search.sequence) {
        budget_.throw_if_stopped();
        const VisibleMachine::Move* right = machine_.find(node, request);
        size_t kept = 0;
        for (Rival rival : alive) {
          rival.last_edge = testgen::none;
          const Answer answer = advance(node, request, right, rival, faulty);
          if (rival.last_edge != testgen::none && rival.node == state)
            identifier.returning[rival.last_edge].push_back(rival.origin);
          if (answer == Answer::Same) alive[kept++] = rival;
          if (answer == Answer::Merged || answer == Answer::Unknown) rivals.push_back(rival.origin);
        }
        alive.resize(kept);
        node = after(node, right);
        sequence.push_back(request);
      }
    }
    if (!sequence.empty()) identifier.sequences.push_back(std::move(sequence));
  }
  return identifier;
}

bool SeparatingSequences::rules_out(const Sequence& sequence, testgen::Node state, testgen::Node rival,
                                    testgen::EdgeId faulty) {
  Rival program{rival, rival};
  for (const uint32_t request : sequence) {
    const VisibleMachine::Move* right = machine_.find(state, request);
    const Answer answer = advance(state, request, right, program, faulty);
    if (answer == Answer::Differs || answer == Answer::Unknown) return answer == Answer::Differs;
    state = after(state, right);
  }
  return false;
}

}  // namespace vervet::testing
