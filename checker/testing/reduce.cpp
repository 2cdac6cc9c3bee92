// Most faults belong to one transition, so the model's shortest way to it is tried first. Faults that need a history
// are then worn down by cutting loops and stretches and by lowering arguments, and last the shortest ways to other
// transitions of the same action are tried. The model repairs each candidate, so none that it forbids is ever sent.
#include "testing/reduce.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <map>
#include <set>
#include <unordered_set>

#include "testing/atlas.hpp"
#include "testing/remove_stretches.hpp"

namespace vervet::testing {
namespace {

using Cause = Mismatch::Cause;

constexpr uint64_t most_moves = 5'000'000;
/// For the search among other transitions, which seldom has anything left to find.
constexpr uint64_t most_moves_elsewhere = 30'000;
constexpr double most_seconds_elsewhere = 5;

struct OutOfEffort : std::exception {};

bool is_simpler(const Requests& a, const Requests& b) { return a.size() != b.size() ? a.size() < b.size() : a < b; }

class Reducer {
 public:
  Reducer(Replayer& replayer, FailingRun& best)
      : system_(replayer.system()),
        signature_(system_.signature()),
        budget_(replayer.budget()),
        replayer_(replayer),
        model_(system_, budget_.limits().interrupt),
        best_(best) {}

  void reduce(const std::function<bool()>& is_worth_it) {
    with_effort([&] {
      if (!take_shortcut() && !is_worth_it()) return;
      replayer_.set_patience(best_.mismatch.cause, false);
      take_shortcut();
      wear_down();
      if (look_elsewhere()) wear_down();
    });
  }

  bool simplify_data() {
    bool changed = false;
    with_effort([&] { replayer_.subject().simplify_data([&] { return fails_alike(best_.run) && (changed = true); }); });
    return changed;
  }

 private:
  void with_effort(const std::function<void()>& work) {
    replayer_.set_patience(best_.mismatch.cause, false);
    most_moves_ = effort() + most_moves;
    deadline_ = budget_.seconds() + most_seconds_a_stage;
    try {
      work();
    } catch (const OutOfEffort&) {
      best_.notes = {"shrinking stopped at its limit, so a simpler run may fail too"};
    } catch (const std::bad_alloc&) {
      best_.notes = {"shrinking stopped: " + budget_.why_out_of_memory()};
    }
  }

  void wear_down() {
    for (bool improved = true; improved;) {
      improved = remove_actions();
      improved |= cut_loops();
      improved |= remove_stretches([&] { return best_.run.size() - 1; },
                                   [&](size_t begin, size_t end) { return try_without(begin + 1, end + 1); });
      improved |= lower_arguments();
      improved = improved || remove_pairs() || take_shortcut();
    }
  }

  /// The model's shortest way to a state late in the run, then the rest of the run.
  bool take_shortcut() {
    const std::vector<Place> places = places_along_run();
    for (size_t rest = 1; rest < places.size(); rest = rest < 4 ? rest + 1 : rest * 2) {
      const size_t cut = places.size() - rest;
      Requests candidate = atlas().shortest_run_to(places[cut - 1]);
      if (candidate.empty() && rest >= 2) return false;
      if (candidate.empty()) continue;
      candidate.insert(candidate.end(), best_.run.begin() + static_cast<ptrdiff_t>(cut), best_.run.end());
      if (try_run(candidate)) return true;
    }
    return false;
  }

  /// Most actions play no part in a failure, and all their steps can go at once.
  bool remove_actions() {
    const auto kind_of = [&](Request request) {
      return std::pair(request.kind, request.has_step() ? signature_.action_index(request.step) : 0);
    };
    std::set<std::pair<Request::Kind, size_t>> kinds;
    std::ranges::transform(best_.run, std::inserter(kinds, kinds.end()), kind_of);
    bool improved = false;
    for (const auto& kind : kinds) {
      if (kind.first == Request::Kind::Start) continue;
      Requests candidate = best_.run;
      const auto last = candidate.end() - 1;
      candidate.erase(
          std::remove_if(candidate.begin(), last, [&](Request request) { return kind_of(request) == kind; }), last);
      improved |= try_run(candidate);
    }
    return improved;
  }

  /// Removes what lies between two visits to one state, the longest first.
  bool cut_loops() {
    bool improved = false;
    for (size_t begin = 0; begin + 2 < best_.run.size();) {
      const std::vector<Place> places = places_along_run();
      std::map<Place, size_t> last_visit;
      for (size_t i = 0; i + 1 < places.size(); ++i) last_visit[places[i]] = i;
      constexpr int most_misses = 32;
      for (int misses = 0; begin + 2 < places.size(); ++begin) {
        const size_t end = last_visit[places[begin]];
        if (end > begin && try_without(begin + 1, end + 1)) break;
        if (end > begin && ++misses == most_misses) return improved;
      }
      improved |= best_.run.size() < places.size();
    }
    return improved;
  }

  /// Two steps far apart may only be able to go together, as a lock and its unlock.
  bool remove_pairs() {
    constexpr size_t longest = 40;
    for (size_t first = 1; best_.run.size() <= longest && first < best_.run.size(); ++first) {
      for (size_t second = first + 2; second + 1 < best_.run.size(); ++second) {
        Requests candidate = best_.run;
        candidate.erase(candidate.begin() + static_cast<ptrdiff_t>(second));
        candidate.erase(candidate.begin() + static_cast<ptrdiff_t>(first));
        if (try_run(candidate)) return true;
      }
    }
    return false;
  }

  bool lower_arguments() {
    bool improved = false;
    for (size_t position = 0; position < best_.run.size(); ++position) {
      for (size_t index = 0; index < parameters_at(position).size(); ++index)
        improved |= lower_argument(position, index);
    }
    return improved;
  }

  /// Tries the first few values, and then halves its way up to the present one.
  bool lower_argument(size_t position, size_t index) {
    constexpr uint32_t few = 4;
    const Request original = best_.run[position];
    const Parameter& parameter = parameters_at(position)[index];
    const size_t length = best_.run.size();
    uint32_t fails = ranks_of(original)[index];
    for (uint32_t passes_below = 0; !parameter.observed && passes_below < fails && best_.run.size() == length;) {
      const uint32_t rank = passes_below < few ? passes_below : (passes_below + fails) / 2;
      Requests alone = best_.run;
      alone[position] = with_rank(alone[position], index, rank);
      if (try_run(swapped_everywhere(parameter, fails, rank)) || try_run(alone)) {
        fails = rank;
      } else {
        passes_below = rank + 1;
      }
    }
    return best_.run.size() != length || best_.run[position] != original;
  }

  /// Steps that must agree on a value, as on a key, can only change it together.
  Requests swapped_everywhere(const Parameter& like, uint32_t one, uint32_t other) const {
    Requests run = best_.run;
    for (size_t position = 0; position < run.size(); ++position) {
      const std::span<const Parameter> parameters = parameters_at(position);
      for (size_t i = 0; i < parameters.size(); ++i) {
        const uint32_t rank = ranks_of(run[position])[i];
        if ((rank != one && rank != other) || parameters[i].size != like.size) continue;
        if (parameters[i].value(one) == like.value(one))
          run[position] = with_rank(run[position], i, one + other - rank);
      }
    }
    return run;
  }

  /// Tries the shortest way to each transition of the failing action that is nearer than the failure.
  bool look_elsewhere() {
    const auto last_step = std::find_if(best_.run.rbegin(), best_.run.rend(), std::mem_fn(&Request::has_step));
    const Range steps = signature_.action_of(last_step->step).steps;
    const Requests ending(last_step.base(), best_.run.end());
    const uint64_t last_move = effort() + most_moves_elsewhere;
    const double deadline = budget_.seconds() + most_seconds_elsewhere;
    bool found = false;
    int64_t work = Atlas::long_search;
    atlas().search(nowhere, work, [&](const Atlas::Road& road) {
      if (!steps.contains(number_of(road.step))) return false;
      Requests candidate = moves_along(atlas().route_through(road));
      candidate.insert(candidate.end(), ending.begin(), ending.end());
      if (candidate.size() >= best_.run.size() || effort() > last_move || budget_.seconds() > deadline) return true;
      return found = try_run(candidate);
    });
    return found;
  }

  bool try_without(size_t begin, size_t end) {
    Requests candidate = best_.run;
    candidate.erase(candidate.begin() + static_cast<ptrdiff_t>(begin), candidate.begin() + static_cast<ptrdiff_t>(end));
    return try_run(candidate);
  }

  /// Keeps the run if it is simpler and fails too.
  bool try_run(const Requests& candidate) {
    // What a run that is never closed leaves behind would be blamed on the next.
    if (best_.run.back().kind == Request::Kind::Close && best_.mismatch.cause == Cause::Crash &&
        candidate.back() != best_.run.back())
      return false;
    Requests run;
    size_t hash = 0;
    for (Request request : candidate) {
      if (!replayer_.repair(model_, request) || model_.apply(request) == Outcome::Fault) {
        if (run.empty()) return false;
        continue;
      }
      run.push_back(request);
      boost::hash_combine(hash, (uint64_t{number_of(request.step)} << 8) | static_cast<uint8_t>(request.kind));
    }
    moves_repaired_ += candidate.size();
    return is_simpler(run, best_.run) && tried_.insert(hash).second && fails_alike(run);
  }

  bool fails_alike(const Requests& run) {
    if (effort() > most_moves_ || budget_.seconds() > deadline_) throw OutOfEffort();
    const bool may_lose_replies = best_.mismatch.cause == Cause::Crash || best_.mismatch.cause == Cause::Hang;
    std::optional<FailingRun> found = replayer_.attempt(run, may_lose_replies ? 0 : run.size(), tries_to_shrink);
    if (!found || found->mismatch.cause != best_.mismatch.cause || is_simpler(best_.run, found->run)) return false;
    const bool is_same_run = run == best_.run;
    if (!is_same_run && found->run == best_.run) return false;
    best_.take_over(std::move(*found));
    return true;
  }

  /// The state after each request.
  std::vector<Place> places_along_run() {
    std::vector<Place> places;
    for (const Request request : best_.run) {
      model_.apply(request);
      places.push_back(atlas().place_of(model_.state().data()));
    }
    return places;
  }

  std::span<const Parameter> parameters_at(size_t position) const {
    if (position >= best_.run.size() || !best_.run[position].has_step()) return {};
    return signature_.action_of(best_.run[position].step).parameters;
  }

  std::vector<uint32_t> ranks_of(Request request) const {
    const ActionInfo& action = signature_.action_of(request.step);
    return argument_ranks(action.parameters, number_of(request.step) - action.steps.begin);
  }

  Request with_rank(Request request, size_t index, uint32_t rank) const {
    std::vector<uint32_t> ranks = ranks_of(request);
    ranks[index] = rank;
    return {request.kind, step_with(signature_.action_of(request.step), ranks)};
  }

  /// In requests played. One that only the model takes counts for less.
  uint64_t effort() const { return replayer_.moves_played() + (moves_repaired_ / 16); }

  Atlas& atlas() { return atlas_ ? *atlas_ : atlas_.emplace(system_, budget_.memory(), budget_.limits().interrupt); }

  const System& system_;
  const ModelSignature& signature_;
  Budget& budget_;
  Replayer& replayer_;
  Tracker model_;
  std::optional<Atlas> atlas_;
  FailingRun& best_;
  /// Hashes of the runs tried. A collision only costs a candidate.
  std::unordered_set<size_t> tried_;
  uint64_t moves_repaired_ = 0;
  uint64_t most_moves_ = 0;
  double deadline_ = 0;
};

}  // namespace

void reduce(Replayer& replayer, FailingRun& failure, const std::function<bool()>& is_worth_it) {
  Reducer(replayer, failure).reduce(is_worth_it);
}

bool simplify_data(Replayer& replayer, FailingRun& failure) { return Reducer(replayer, failure).simplify_data(); }

}  // namespace vervet::testing
