#include "testing/scout.hpp"

#include <algorithm>

namespace vervet::testing {
namespace {

constexpr int64_t first_work = 200'000;
constexpr int64_t work_per_step = 24;
constexpr size_t most_counters = size_t{1} << 20;
constexpr size_t most_tried = size_t{1} << 21;

}  // namespace

Scout::Scout(const System& system, Budget& budget, Random& random, Mood& mood)
    : system_(system),
      signature_(system.signature()),
      budget_(budget),
      random_(random),
      mood_(mood),
      step_tries_(std::clamp<size_t>(signature_.steps.end, 1, most_counters)),
      action_tries_(signature_.actions.size()),
      anything_new_{.work = first_work},
      action_quests_(signature_.actions.size()),
      work_for_actions_(first_work) {}

std::optional<Request> Scout::next(Tracker& model, bool is_new_mood) {
  if (is_new_mood) is_exploring_ = random_.one_in(2);
  if (has_tried_everything_ && !is_travelling()) return choose(model, nowhere);
  if (!atlas_ || ((atlas_->is_full() || tried_.size() >= most_tried) && !is_travelling())) {
    atlas_.emplace(system_, budget_.memory(), &budget_.stop_flag());
    tried_.clear();
  }
  anything_new_.work += work_per_step;
  work_for_actions_ += work_per_step;
  const Place here = atlas_->place_of(model.state().data());
  if (is_travelling() && route_.back().source != here) route_.clear();
  if (is_new_mood && !is_travelling()) seek_rarest_action(here);

  const std::optional<Request> request = choose(model, here);
  if (request && request->kind == Request::Kind::Step) {
    tried_.insert(transition_key(here, request->step));
    ++tries_of(request->step);
    ++action_tries_[signature_.action_index(request->step)];
  }
  return request;
}

std::optional<Request> Scout::choose(Tracker& model, Place here) {
  if (!is_travelling()) {
    options_ = mood_.look_around(model);
    if (is_exploring_ && !anything_new_.is_over) {
      if (const auto step = least_tried(here)) return Request{Request::Kind::Step, *step};
      seek(anything_new_, here, signature_.steps, {0});
    }
  }
  if (is_travelling()) {
    const Request request = move_along(route_.back());
    route_.pop_back();
    return request;
  }
  if (options_.empty()) return std::nullopt;
  return Request{Request::Kind::Step, mood_.one_of(options_)};
}

std::optional<StepId> Scout::least_tried(Place here) {
  std::optional<StepId> best;
  const size_t first = options_.empty() ? 0 : random_.below(options_.size());
  for (size_t i = 0; i < options_.size(); ++i) {
    const StepId step = options_[(first + i) % options_.size()];
    if ((!best || tries_of(step) < tries_of(*best)) && !tried_.contains(transition_key(here, step))) best = step;
  }
  return best;
}

void Scout::seek_rarest_action(Place here) {
  // A search that failed counts against its action, so that one that is never enabled cannot take all the work.
  const auto effort = [&](size_t i) {
    return action_tries_[i] + static_cast<uint64_t>(action_quests_[i].needs / first_work);
  };
  std::optional<size_t> rarest;
  for (size_t i = 0; i < signature_.actions.size(); ++i) {
    if (signature_.is_start(signature_.actions[i]) || action_quests_[i].is_over) continue;
    if (!rarest || effort(i) < effort(*rarest)) rarest = i;
  }
  has_tried_everything_ = !rarest && anything_new_.is_over;
  if (!rarest) return;
  Quest& quest = action_quests_[*rarest];
  quest.work = work_for_actions_;
  seek(quest, here, signature_.actions[*rarest].steps, {8, 16, 0});
  work_for_actions_ = quest.work;
}

void Scout::seek(Quest& quest, Place here, Range steps, std::initializer_list<unsigned> novelties) {
  const int64_t saved = quest.work;
  if (saved <= quest.needs) return;
  Atlas::Road goal{};
  const auto is_goal = [&](const Atlas::Road& road) {
    goal = road;
    return steps.contains(number_of(road.step)) && !tried_.contains(transition_key(road.source, road.step));
  };
  for (const unsigned novel_bits : novelties) {
    const int64_t spared = novel_bits > 0 ? quest.work / 2 : 0;
    quest.work -= spared;
    Atlas::Ending ending = atlas_->search(here, quest.work, is_goal, novel_bits);
    if (ending == Atlas::Ending::Exhausted) ending = atlas_->search(nowhere, quest.work, is_goal, novel_bits);
    quest.work += spared;
    quest.is_over = ending == Atlas::Ending::Exhausted && novel_bits == 0;
    if (ending != Atlas::Ending::Found) continue;
    quest.needs = 0;
    route_ = atlas_->route_through(goal);
    std::ranges::reverse(route_);
    return;
  }
  quest.needs = 2 * saved;
}

}  // namespace vervet::testing
