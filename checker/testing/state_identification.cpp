#include "testing/state_identification.hpp"

#include <algorithm>
#include <deque>

#include "testgen/nearest_goal.hpp"
#include "testing/separating_sequences.hpp"

namespace vervet::testing {
namespace {

using testgen::EdgeId;

/// For each edge, the sequences that have yet to follow it.
using Checks = std::vector<std::vector<const Sequence*>>;

uint64_t steps_for(const std::vector<const Sequence*>& checks) {
  uint64_t steps = 0;
  for (const Sequence* sequence : checks) steps += sequence->size() + 1;
  return steps;
}

/// Heads for the nearest edge that has a check left, and then follows that. Checks overlap where they agree,
/// and any other check whose steps happen to be sent is made too.
class CheckRunner {
 public:
  CheckRunner(const VisibleMachine& machine, Session& session, Budget& budget, uint64_t most_steps)
      : machine_(machine), session_(session), budget_(budget), graph_(machine.graph), steps_left_(most_steps) {
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) graph_.label[edge] = edge;
    graph_.use_labels_as_goals(graph_.edges());
  }

  uint64_t steps_left() const { return steps_left_; }

  /// Removes the checks that it makes. It takes no step for the sake of those that are `later`, which may be null.
  void run(Checks& checks, Checks* later) {
    checks_ = &checks;
    later_ = later;
    // Checks that overlap leave steps over, which go to the next shortest.
    for (bool has_gained = true; has_gained && steps_left_ > 0;) {
      const uint64_t before = checks_made_;
      open_the_shortest();
      run_open_checks();
      has_gained = checks_made_ > before;
    }
  }

 private:
  struct Check {
    EdgeId edge = 0;
    std::span<const uint32_t> rest;
    Checks* among = nullptr;
  };

  void run_open_checks() {
    give_up_run();
    while (steps_left_ > 0) {
      if (!under_way_.empty()) {
        const uint32_t request = under_way_[0].rest[0];
        const VisibleMachine::Move* move = machine_.find(node_, request);
        take(move != nullptr ? move->edge : testgen::none, request);
        continue;
      }
      testgen::Tour route = search_.route(node_, length_, first_time_, open_);
      if (route.empty()) return;
      const bool restarts = graph_.is_start(route[0]);
      if (!fits(route.back(), restarts ? route.size() - 1 : length_ + route.size())) {
        const EdgeId wanted = std::exchange(route, {}).back();
        graph_.append_walk_to(wanted, route);
        count_miss(wanted);
      }
      for (const EdgeId edge : route) {
        if (steps_left_ == 0 || !take(edge, testgen::none)) break;
      }
    }
  }

  bool fits(EdgeId edge, uint64_t length) const {
    return length + (*checks_)[edge].back()->size() <= graph_.max_length;
  }

  /// If the steps are too few for all the edges, they go to as many as possible.
  void open_the_shortest() {
    std::vector<std::pair<uint64_t, EdgeId>> by_steps;
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (!(*checks_)[edge].empty()) by_steps.emplace_back(steps_for((*checks_)[edge]), edge);
    }
    std::ranges::sort(by_steps);
    open_.assign(graph_.edges(), false);
    uint64_t planned = 0;
    for (const auto& [steps, edge] : by_steps) {
      open_[edge] = planned < steps_left_ && fits(edge, graph_.reach(edge));
      planned += open_[edge] ? steps : 0;
    }
    first_time_ = open_;
  }

  void give_up_run() {
    node_ = testgen::root;
    under_way_.clear();
    incidental_.clear();
    for (const EdgeId edge : std::exchange(taken_in_run_, {})) {
      is_taken_in_run_[edge] = false;
      first_time_[edge] = open_[edge];
    }
  }

  void count_miss(EdgeId edge) {
    constexpr uint32_t most_misses = 20;
    if (++misses_[edge] >= most_misses) search_.avoid(edge);
  }

  /// Sends the edge's step or, without an edge, the forbidden request. Returns whether the program went that way.
  bool take(EdgeId wanted, uint32_t request) {
    budget_.throw_if_stopped();
    const bool starts = wanted != testgen::none && graph_.is_start(wanted);
    if (starts) give_up_run();
    length_ = starts ? 0 : length_ + 1;
    steps_left_ -= starts ? 0 : 1;
    const std::optional<StepId> step = session_.play({starts ? Request::Kind::Start : Request::Kind::Step,
                                                      wanted != testgen::none ? graph_.step[wanted] : StepId{request}});
    const EdgeId edge = step ? graph_.find(node_, *step) : testgen::none;
    if (wanted != testgen::none && (edge != wanted || session_.is_uncertain())) {
      count_miss(wanted);
    } else if (!misses_.empty() && !session_.is_lost()) {
      misses_.erase(wanted);
    }
    if (!step || session_.is_lost() || session_.is_uncertain() || (edge == testgen::none && edge != wanted)) {
      constexpr uint32_t most_failed_checks = 3;
      if (!under_way_.empty() && ++failed_checks_[under_way_[0].edge] >= most_failed_checks)
        open_[under_way_[0].edge] = false;
      give_up_run();
      return false;
    }
    advance(under_way_, request);
    if (!incidental_.empty()) advance(incidental_, edge != testgen::none ? request_of(edge) : request);
    if (edge != testgen::none) arrive_by(edge);
    return edge == wanted;
  }

  /// The edge leaves the present node.
  uint32_t request_of(EdgeId edge) const {
    const std::span<const VisibleMachine::Move> moves = machine_.moves_of(node_);
    const auto move = std::ranges::find(moves, edge, &VisibleMachine::Move::edge);
    return move != moves.end() ? move->request : testgen::none;
  }

  void advance(std::vector<Check>& checks, uint32_t request) {
    for (Check& check : checks) {
      const bool agrees = check.rest[0] == request;
      check.rest = check.rest.subspan(agrees ? 1 : check.rest.size());
      if (!agrees || !check.rest.empty()) continue;
      std::vector<const Sequence*>& left = (*check.among)[check.edge];
      left.pop_back();
      if (check.among != checks_) continue;
      ++checks_made_;
      open_[check.edge] = open_[check.edge] && !left.empty() && fits(check.edge, graph_.reach(check.edge));
    }
    std::erase_if(checks, [](const Check& check) { return check.rest.empty(); });
  }

  void arrive_by(EdgeId edge) {
    constexpr size_t most_at_once = 4096;
    node_ = graph_.target[edge];
    // A program in which this edge is faulty may be anywhere once it has taken it.
    if (is_taken_in_run_[edge]) return;
    is_taken_in_run_[edge] = true;
    first_time_[edge] = false;
    taken_in_run_.push_back(edge);
    for (Checks* among : {checks_, later_}) {
      if (among == nullptr || (*among)[edge].empty()) continue;
      std::vector<Check>& begun = among == checks_ && open_[edge] && fits(edge, length_) ? under_way_ : incidental_;
      if (begun.size() < most_at_once) begun.push_back({edge, *(*among)[edge].back(), among});
    }
  }

  const VisibleMachine& machine_;
  Session& session_;
  Budget& budget_;
  /// Each of its edges is a goal.
  testgen::CoverageGraph graph_;
  testgen::NearestGoalSearch search_{graph_};
  uint64_t steps_left_;
  Checks* checks_ = nullptr;
  Checks* later_ = nullptr;
  uint64_t checks_made_ = 0;
  testgen::OpenGoals open_;
  /// The open edges that the present run has not taken.
  testgen::OpenGoals first_time_;
  std::vector<EdgeId> taken_in_run_;
  std::vector<bool> is_taken_in_run_ = std::vector<bool>(graph_.edges());
  /// The checks that decide the next steps, and those that only watch them.
  std::vector<Check> under_way_;
  std::vector<Check> incidental_;
  /// For each edge, how often in a row the program went another way, and how often its check could not be sent.
  std::unordered_map<EdgeId, uint32_t> misses_;
  std::unordered_map<EdgeId, uint32_t> failed_checks_;
  testgen::Node node_ = testgen::root;
  uint64_t length_ = 0;
};

class CheckPlanner {
 public:
  CheckPlanner(const VisibleMachine& machine, std::vector<bool> wanted, Budget& budget)
      : machine_(machine), graph_(machine.graph), wanted_(std::move(wanted)), separator_(machine, budget) {}

  /// Checks against every other state. `is_whole` gets the edges that they would confirm.
  Checks against_all(std::vector<bool>& is_whole) {
    separator_.allow_work(most_work, most_work_for_a_rival);
    Checks checks(graph_.edges());
    std::vector<std::vector<EdgeId>> edges_into(graph_.nodes());
    for (EdgeId edge = 0; edge < graph_.edges(); ++edge) {
      if (wanted_[edge] && !is_whole[edge]) edges_into[graph_.target[edge]].push_back(edge);
    }
    for (testgen::Node node = 1; node < graph_.nodes() && separator_.has_work_left(); ++node) {
      if (edges_into[node].empty()) continue;
      Identifier common = separator_.identify(node, machine_.lookalikes_of(node), testgen::none);
      const std::vector<const Sequence*> shared = keep(common);
      for (const EdgeId edge : edges_into[node]) {
        std::vector<testgen::Node>& rivals = common.returning[edge];
        std::ranges::sort(rivals);
        rivals.erase(std::ranges::unique(rivals).begin(), rivals.end());
        std::erase_if(rivals, [&](testgen::Node rival) {
          return std::ranges::any_of(
              shared, [&](const Sequence* sequence) { return separator_.rules_out(*sequence, node, rival, edge); });
        });
        Identifier own = separator_.identify(node, rivals, edge);
        checks[edge] = keep(own);
        checks[edge].insert(checks[edge].end(), shared.begin(), shared.end());
        is_whole[edge] = common.is_whole && own.is_whole;
      }
    }
    return checks;
  }

  /// Checks against the likeliest fault alone, which is that the state stays as it was.
  Checks against_lost_writes() {
    Checks checks(graph_.edges());
    for (const int64_t work_for_a_rival : {most_work_for_a_rival / 1000, most_work_for_a_rival}) {
      separator_.allow_work(most_work / 2, work_for_a_rival);
      for (EdgeId edge = graph_.first_edge[1]; edge < graph_.edges() && separator_.has_work_left(); ++edge) {
        const testgen::Node source = graph_.source[edge];
        const testgen::Node target = graph_.target[edge];
        if (!wanted_[edge] || !checks[edge].empty() || !machine_.look_alike(source, target) ||
            machine_.are_equivalent(source, target))
          continue;
        Identifier own = separator_.identify(target, {source}, edge);
        checks[edge] = keep(own);
      }
    }
    return checks;
  }

 private:
  static constexpr int64_t most_work = 100'000'000;
  static constexpr int64_t most_work_for_a_rival = 2'000'000;

  std::vector<const Sequence*> keep(Identifier& identifier) {
    std::vector<const Sequence*> kept;
    for (Sequence& sequence : identifier.sequences) kept.push_back(&sequences_.emplace_back(std::move(sequence)));
    return kept;
  }

  const VisibleMachine& machine_;
  const testgen::CoverageGraph& graph_;
  std::vector<bool> wanted_;
  SeparatingSequences separator_;
  std::deque<Sequence> sequences_;
};

}  // namespace

std::optional<Identification> identify_states(const System& system, const testgen::Planner& planner,
                                              const std::vector<bool>& taken, uint64_t most_steps, SystemUnderTest& sut,
                                              Session& session, Budget& budget) {
  constexpr size_t bytes_per_edge = 200;
  const std::vector<std::string> hidden = sut.variables_never_compared();
  if (hidden.empty() || !sut.visible_part(session.model().state().data())) return std::nullopt;
  budget.report_activity("identifying states");
  const testgen::CoverageGraph& graph = planner.graph();
  const testgen::MemoryReservation reservation(budget, graph.edges() * bytes_per_edge);
  // Two states whose replies differ only in their ids may look alike after all.
  const bool can_confirm = !system.signature().has_opaque_types;
  const VisibleMachine machine(system, planner, sut, budget);
  std::vector<bool> wanted(graph.edges());
  std::vector<bool> is_whole(graph.edges());
  for (EdgeId edge = 0; edge < graph.edges(); ++edge) {
    wanted[edge] = graph.is_start(edge) || graph.count_open(edge, taken) > 0;
    is_whole[edge] = can_confirm && wanted[edge] && !machine.has_lookalikes(graph.target[edge]);
  }
  CheckPlanner checks(machine, wanted, budget);
  CheckRunner runner(machine, session, budget, most_steps);
  Checks left(graph.edges());
  // A program that moves by itself may leave the state before the requests come.
  if (!session.has_spontaneous_actions()) {
    if (can_confirm) left = checks.against_all(is_whole);
    uint64_t steps = 0;
    for (const auto& own : left) steps += steps_for(own);
    if (is_whole != wanted || 2 * steps > most_steps) {
      Checks first = checks.against_lost_writes();
      runner.run(first, &left);
    }
    runner.run(left, nullptr);
    session.settle();
  }
  Identification result{.steps = most_steps - runner.steps_left(), .unrevealed = machine.unrevealed_among(hidden)};
  for (EdgeId edge = graph.first_edge[1]; edge < graph.edges(); ++edge)
    result.confirmed += is_whole[edge] && left[edge].empty() ? 1U : 0U;
  return result;
}

}  // namespace vervet::testing
