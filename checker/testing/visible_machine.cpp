#include "testing/visible_machine.hpp"

#include <algorithm>
#include <tuple>

#include "system/expansion.hpp"
#include "testgen/numbering.hpp"
#include "testing/possible_states.hpp"

namespace vervet::testing {
namespace {

/// Gives the requests and replies of steps their numbers.
class MoveNumbering {
 public:
  explicit MoveNumbering(const System& system) : system_(system), signature_(system.signature()) { replies_({}); }

  VisibleMachine::Move operator()(const Word* state, StepId step, const Word* result) {
    const ActionInfo& action = signature_.action_of(step);
    uint32_t request = outcomes_of(signature_, step).begin;
    std::pair<std::string, std::vector<Word>> reply;
    if (action.has_result && result != nullptr) reply.second.assign(result, result + signature_.result_words);
    if (!signature_.is_start(action) && (action.has_slots() || has_observed(action))) {
      std::string sent;
      const NamedValues arguments = show_step(system_, state, step).arguments;
      for (size_t i = 0; i < arguments.size(); ++i)
        (action.parameters[i].observed ? reply.first : sent) += to_string(arguments[i].second) + '\n';
      request = signature_.steps.end + requests_({action.steps.begin, sent});
    }
    return {request, replies_(reply)};
  }

 private:
  const System& system_;
  const ModelSignature& signature_;
  testgen::Numbering<std::pair<uint32_t, std::string>> requests_;
  testgen::Numbering<std::pair<std::string, std::vector<Word>>> replies_;
};

/// Whether rows that are equal in the first vector are equal in the second.
bool determines(const std::vector<uint32_t>& keys, const std::vector<uint32_t>& values) {
  std::vector<uint32_t> value_of(keys.size(), testgen::none);
  for (size_t row = 0; row < keys.size(); ++row) {
    const uint32_t earlier = std::exchange(value_of[keys[row]], values[row]);
    if (earlier != testgen::none && earlier != values[row]) return false;
  }
  return true;
}

}  // namespace

VisibleMachine::VisibleMachine(const System& system, const testgen::Planner& planner, SystemUnderTest& sut,
                               Budget& budget)
    : graph(planner.graph()),
      has_refusals(sut.capabilities().refusals),
      system_(system),
      budget_(budget),
      reservation_(budget, (graph.edges() * sizeof(Move) * 2) +
                               (graph.nodes() * (system.signature().words() + 16) * sizeof(Word))),
      states_(graph.nodes() * system.signature().words()),
      look_(graph.nodes()) {
  add_moves();
  testgen::Numbering<std::optional<std::string>> looks;
  nodes_with_look_.resize(graph.nodes());
  for (testgen::Node node = 0; node < graph.nodes(); ++node) {
    budget.throw_if_stopped();
    const bool is_state = node != testgen::root && graph.depth[node] != testgen::none;
    look_[node] = looks(is_state ? sut.visible_part(state_of(node)) : std::nullopt);
    nodes_with_look_[look_[node]].push_back(node);
  }
  if (planner.saw_everything()) find_equivalent_states();
  for (auto node = static_cast<uint32_t>(class_.size()); node < graph.nodes(); ++node) class_.push_back(node);
  is_ambiguous_.resize(looks.size());
  for (testgen::Node node = 0; node < graph.nodes(); ++node) {
    if (!are_equivalent(node, nodes_with_look_[look_[node]][0])) is_ambiguous_[look_[node]] = true;
  }
}

/// The planner's states may be packed in another way, so they are found again. Each comes after one that leads to it.
void VisibleMachine::add_moves() {
  const ModelSignature& signature = system_.signature();
  MoveNumbering number(system_);
  Successors next(signature, max_batch);
  next.stop = &budget_.stop_flag();
  for (testgen::Node node = 0; node < graph.nodes(); ++node) {
    const Word* state = state_of(node);
    const Range steps = node == testgen::root ? signature.starts : signature.steps;
    expand_all(system_, {state, 1}, graph.depth[node] != testgen::none ? steps : Range{}, next, [&] {
      for (uint32_t index = 0; index < next.count; ++index) {
        const StepId step = next.origins[index].step;
        Move& move = moves_.emplace_back(number(state, step, next.result(index)));
        move.edge = graph.find(node, step);
        if (move.edge != testgen::none && graph.target[move.edge] > node)
          std::copy_n(next.state(index), next.words, states_.data() + (graph.target[move.edge] * next.words));
      }
      for (const Cut& cut : next.cuts) moves_.push_back(number(state, cut.origin.step, nullptr));
      for (const TransitionSource fault : next.faults) moves_.push_back(number(state, fault.step, nullptr));
      return true;
    });
    const auto own = std::span(moves_).subspan(first_move_.back());
    std::ranges::stable_sort(own, {}, &Move::request);
    for (size_t i = 0; i < own.size(); ++i) {
      own[i].is_predictable &= own[i].edge != testgen::none;
      if (i > 0 && own[i].request == own[i - 1].request) own[i].is_predictable = own[i - 1].is_predictable = false;
    }
    first_move_.push_back(moves_.size());
  }
}

/// Moore's partition refinement (1956). It leaves `class_` empty if that takes too many rounds.
void VisibleMachine::find_equivalent_states() {
  constexpr uint64_t most_work = 20'000'000;
  constexpr uint64_t rounds_always_allowed = 8;
  std::vector<uint32_t> classes = look_;
  uint32_t count = 0;
  for (uint64_t round = 0; round < rounds_always_allowed || round * moves_.size() < most_work; ++round) {
    testgen::Numbering<std::vector<std::array<uint32_t, 3>>> behaviours;
    std::vector<uint32_t> finer(classes.size());
    std::vector<std::array<uint32_t, 3>> behaviour;
    for (testgen::Node node = 0; node < graph.nodes(); ++node) {
      budget_.throw_if_stopped();
      behaviour.assign(1, {testgen::none, 0, classes[node]});
      for (const Move& move : moves_of(node)) {
        const uint32_t target = move.edge != testgen::none ? classes[graph.target[move.edge]] : testgen::none;
        const bool seems_ignored = !has_refusals && move.is_predictable && move.reply == 0 && target == classes[node];
        if (!seems_ignored) behaviour.push_back({move.request, move.reply, target});
      }
      finer[node] = behaviours(behaviour);
    }
    classes = std::move(finer);
    if (std::exchange(count, behaviours.size()) != behaviours.size()) continue;
    class_ = std::move(classes);
    return;
  }
}

const VisibleMachine::Move* VisibleMachine::find(testgen::Node node, uint32_t request) const {
  const std::span<const Move> moves = moves_of(node);
  const auto found = std::ranges::lower_bound(moves, request, {}, &Move::request);
  return found != moves.end() && found->request == request ? &*found : nullptr;
}

bool VisibleMachine::may_be_refused(uint32_t request) const {
  const ModelSignature& signature = system_.signature();
  return has_refusals && request < signature.steps.end && StepId{request} != signature.elapse();
}

std::vector<testgen::Node> VisibleMachine::lookalikes_of(testgen::Node node) const {
  std::vector<testgen::Node> others = nodes_with_look_[look_[node]];
  std::erase_if(others, [&](testgen::Node other) { return are_equivalent(node, other); });
  return others;
}

std::vector<std::string> VisibleMachine::unrevealed_among(const std::vector<std::string>& variables) const {
  if (std::ranges::max(class_) + 1 == graph.nodes()) return {};
  const testgen::MemoryReservation reservation(budget_, variables.size() * graph.nodes() * sizeof(uint32_t));
  std::vector columns(variables.size(), std::vector<uint32_t>(graph.nodes()));
  std::vector<testgen::Numbering<std::string>> values(variables.size());
  for (testgen::Node node = 1; node < graph.nodes(); ++node) {
    budget_.throw_if_stopped();
    const Value state = system_.show_state(state_of(node));
    for (size_t i = 0, field = 0; i < variables.size(); ++field) {
      if ((*state.keys)[field] != variables[i]) continue;
      columns[i][node] = values[i](to_string(state.items[field]));
      ++i;
    }
  }
  // A variable is left out if the rest still decide the class, and the class does not decide it.
  std::vector<std::string> unrevealed;
  for (size_t candidate = 0; candidate < variables.size(); ++candidate) {
    if (determines(class_, columns[candidate])) continue;
    std::vector<uint32_t> rest = look_;
    for (size_t other = 0; other < variables.size(); ++other) {
      budget_.throw_if_stopped();
      if (other == candidate || columns[other].empty()) continue;
      testgen::Numbering<std::pair<uint32_t, uint32_t>> joined;
      for (size_t row = 0; row < rest.size(); ++row) rest[row] = joined({rest[row], columns[other][row]});
    }
    if (!determines(rest, class_)) continue;
    columns[candidate].clear();
    unrevealed.push_back(variables[candidate]);
  }
  return unrevealed;
}

}  // namespace vervet::testing
