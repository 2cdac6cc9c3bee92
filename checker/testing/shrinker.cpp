#include "testing/shrinker.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace vervet::testing {
namespace {

struct OutOfEffort : std::exception {};

}  // namespace

void Shrinker::within_limits(const std::function<void()>& work) {
  spent_ = 0;
  deadline_ = budget_.seconds() + most_.seconds;
  try {
    work();
  } catch (const OutOfEffort&) {
    best_.notes = {"shrinking stopped at its limit, so a simpler run may fail too"};
  } catch (const std::bad_alloc&) {
    best_.notes = {"shrinking stopped: " + budget_.why_out_of_memory()};
  }
}

void Shrinker::spend(uint64_t steps) {
  throw_if_set(&budget_.grace_flag());
  if (spent_ > most_.steps || budget_.seconds() > deadline_) throw OutOfEffort();
  spent_ += steps;
}

void Shrinker::minimise() {
  remove_actions();
  make_steps_alike();
  for (bool improved = true; improved;) {
    improved = remove_loops();
    improved |= remove_stretches();
    improved |= simplify_all_arguments();
    improved |= remove_actions();
    improved = improved || remove_pairs() || take_shortcut();
  }
}

bool Shrinker::try_without(size_t begin, size_t end) {
  Requests candidate = best_.run;
  candidate.erase(candidate.begin() + static_cast<ptrdiff_t>(begin), candidate.begin() + static_cast<ptrdiff_t>(end));
  return try_run(candidate);
}

size_t Shrinker::affordable_misses() const { return std::max<size_t>(4, 100'000 / best_.run.size()); }

/// Most actions play no part in a failure, and all their steps can go at once.
bool Shrinker::remove_actions() {
  const auto group_of = [&](Request request) {
    return std::pair(request.kind, request.kind == Request::Kind::Step ? action_of(request) : 0);
  };
  std::set<std::pair<Request::Kind, size_t>> groups;
  for (const Request request : std::span(best_.run).first(best_.run.size() - 1)) {
    if (request.kind != Request::Kind::Start) groups.insert(group_of(request));
  }
  bool improved = false;
  for (const auto& group : groups) {
    Requests candidate = best_.run;
    const auto last = candidate.end() - 1;
    const auto is_member = [&](Request request) { return group_of(request) == group; };
    candidate.erase(std::remove_if(candidate.begin(), last, is_member), last);
    improved |= candidate != best_.run && try_run(candidate);
  }
  return improved;
}

/// A fault that builds up often does not care which steps feed it. A long run of one step is easier to read, and leaves
/// the other passes little to try.
void Shrinker::make_steps_alike() {
  constexpr size_t short_run = 64;
  for (const bool across_actions : {true, false}) {
    if (best_.run.size() <= short_run) return;
    const auto group_of = [&](Request request) { return across_actions ? 0 : action_of(request); };
    std::map<size_t, StepId> least;
    for (const Request request : best_.run) {
      if (request.kind != Request::Kind::Step) continue;
      StepId& step = least.try_emplace(group_of(request), request.step).first->second;
      step = std::min(step, request.step);
    }
    Requests candidate = best_.run;
    for (Request& request : candidate) {
      if (request.kind == Request::Kind::Step) request.step = least[group_of(request)];
    }
    if (candidate != best_.run) try_run(candidate);
  }
}

bool Shrinker::remove_stretches() {
  constexpr size_t narrow = 4;
  constexpr size_t long_run = 1000;
  bool improved = false;
  for (size_t width = best_.run.size() - 1; width > 0;) {
    // Narrow stretches are tried at every offset, so that steps which cancel each other can go together.
    const size_t stride = std::max(width > narrow ? width : 1, best_.run.size() / affordable_misses());
    for (size_t begin = 1; begin + width <= best_.run.size();) {
      if (try_without(begin, begin + width)) {
        improved = true;
      } else {
        begin += stride;
      }
    }
    const size_t divisor = best_.run.size() > long_run ? 4 : 2;
    width = width > narrow ? std::max(narrow, width / divisor) : width - 1;
  }
  return improved;
}

/// Two steps far apart may only be able to go together, as a lock and its unlock.
bool Shrinker::remove_pairs() {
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

/// It begins at the end, since an index there may be all that keeps earlier steps needed.
bool Shrinker::simplify_all_arguments() {
  bool improved = false;
  for (size_t end = best_.run.size(); end > 0;) {
    const bool is_simpler = simplify_arguments(end - 1);
    improved |= is_simpler;
    const size_t stride = is_simpler ? 1 : std::max<size_t>(1, best_.run.size() / affordable_misses());
    end = std::min(end - std::min(end, stride), best_.run.size());
  }
  return improved;
}

}  // namespace vervet::testing
