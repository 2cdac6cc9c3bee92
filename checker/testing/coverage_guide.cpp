#include "testing/coverage_guide.hpp"

#include <algorithm>

namespace vervet::testing {
namespace {

constexpr int64_t first_work = 200'000;
constexpr int64_t work_per_step = 24;
constexpr size_t most_counters = size_t{1} << 20;
constexpr size_t most_tried = size_t{1} << 21;

}  // namespace

CoverageGuide::CoverageGuide(const System& system, Budget& budget, Random& random, StepSampler& sampler)
    : system_(system),
      signature_(system.signature()),
      budget_(budget),
      random_(random),
      sampler_(sampler),
      tried_(&budget.memory()),
      step_tries_(std::clamp<size_t>(signature_.steps.end, 1, most_counters)),
      action_tries_(signature_.actions.size()),
      anything_new_{.work = first_work},
      action_credits_(signature_.actions.size()),
      work_for_actions_(first_work) {}

std::optional<Request> CoverageGuide::next(Oracle& model, bool is_new_configuration, bool may_restart) {
  may_restart_ = may_restart;
  if (is_new_configuration) is_exploring_ = random_.one_in(2);
  if (has_tried_everything_ && !is_on_a_route()) return choose(model, root_node);
  if (!graph_ || ((graph_->is_full() || tried_.size() >= most_tried) && !is_on_a_route())) {
    graph_.emplace(system_, budget_.memory(), budget_.stop_flag());
    tried_.clear();
  }
  anything_new_.work += work_per_step;
  work_for_actions_ += work_per_step;
  const NodeId here = graph_->node_of(model.state().data());
  if (is_on_a_route() && route_.back().source != here) route_.clear();
  if (is_new_configuration && !is_on_a_route()) seek_rarest_action(here);

  const std::optional<Request> request = choose(model, here);
  if (request && request->kind == Request::Kind::Step) {
    tried_.insert(transition_key(here, request->step));
    ++tries_of(request->step);
    ++action_tries_[signature_.action_index(request->step)];
  }
  return request;
}

std::optional<Request> CoverageGuide::choose(Oracle& model, NodeId here) {
  if (!is_on_a_route()) {
    options_ = sampler_.sample_enabled(model);
    if (is_exploring_ && !anything_new_.is_over) {
      if (const auto step = least_tried(here)) return Request{Request::Kind::Step, *step};
      seek(anything_new_, here, signature_.steps, {0});
    }
  }
  if (is_on_a_route()) {
    const Request request = request_along(route_.back());
    route_.pop_back();
    return request;
  }
  if (options_.empty()) return std::nullopt;
  return Request{Request::Kind::Step, sampler_.one_of(options_)};
}

std::optional<StepId> CoverageGuide::least_tried(NodeId here) {
  std::optional<StepId> best;
  const size_t first = options_.empty() ? 0 : random_.below(options_.size());
  for (size_t i = 0; i < options_.size(); ++i) {
    const StepId step = options_[(first + i) % options_.size()];
    if ((!best || tries_of(step) < tries_of(*best)) && !tried_.contains(transition_key(here, step))) best = step;
  }
  return best;
}

void CoverageGuide::seek_rarest_action(NodeId here) {
  // A search that failed counts against its action, so that one that is never enabled cannot take all the work.
  const auto effort = [&](size_t i) {
    return action_tries_[i] + static_cast<uint64_t>(action_credits_[i].needs / first_work);
  };
  std::optional<size_t> rarest;
  for (size_t i = 0; i < signature_.actions.size(); ++i) {
    if (signature_.is_start(signature_.actions[i]) || action_credits_[i].is_over) continue;
    if (!rarest || effort(i) < effort(*rarest)) rarest = i;
  }
  has_tried_everything_ = !rarest && anything_new_.is_over;
  if (!rarest) return;
  SearchCredit& credit = action_credits_[*rarest];
  credit.work = work_for_actions_;
  seek(credit, here, signature_.actions[*rarest].steps, {8, 16, 0});
  work_for_actions_ = credit.work;
}

void CoverageGuide::seek(SearchCredit& credit, NodeId here, Range steps, std::initializer_list<unsigned> novelties) {
  const int64_t saved = credit.work;
  if (saved <= credit.needs) return;
  LazyStateGraph::Edge goal{};
  const auto is_goal = [&](const LazyStateGraph::Edge& edge) {
    goal = edge;
    return steps.contains(number_of(edge.step)) && !tried_.contains(transition_key(edge.source, edge.step));
  };
  for (const unsigned novel_bits : novelties) {
    const int64_t spared = novel_bits > 0 ? credit.work / 2 : 0;
    credit.work -= spared;
    LazyStateGraph::Ending ending = graph_->search(here, credit.work, is_goal, novel_bits);
    if (ending == LazyStateGraph::Ending::Exhausted && may_restart_)
      ending = graph_->search(root_node, credit.work, is_goal, novel_bits);
    credit.work += spared;
    credit.is_over = ending == LazyStateGraph::Ending::Exhausted && may_restart_ && novel_bits == 0;
    if (ending != LazyStateGraph::Ending::Found) continue;
    credit.needs = 0;
    route_ = graph_->route_through(goal);
    std::ranges::reverse(route_);
    return;
  }
  credit.needs = 2 * saved;
}

}  // namespace vervet::testing
