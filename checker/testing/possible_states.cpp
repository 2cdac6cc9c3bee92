#include "testing/possible_states.hpp"

#include <map>

#include "system/expansion.hpp"
#include "testing/invented_ids.hpp"

namespace vervet::testing {
namespace {

void prefer(StepId step, std::vector<PossibleStates::Way>& ways) {
  std::ranges::stable_sort(ways, {}, [&](const PossibleStates::Way& way) {
    return std::tuple(way.source, way.outcome != Outcome::Taken, way.step != step);
  });
}

}  // namespace

PossibleStates::PossibleStates(const System& system, const std::atomic<bool>* stop)
    : system_(system),
      states_(system, spontaneous_steps(system.signature()), stop),
      scratch_(states_),
      next_(system.signature(), 64) {
  next_.stop = stop;
}

void PossibleStates::reset(std::span<const Word> state) {
  states_.clear();
  states_.add(state);
  past_.clear();
  links_ = 0;
}

bool PossibleStates::is_full() const {
  constexpr size_t most_links = size_t{1} << 21;
  return size() > most_states || links_ > most_links;
}

std::vector<PossibleStates::Way> PossibleStates::ways(Request request) {
  std::vector<Way> all;
  const StepId nothing = request.kind == Request::Kind::Observe ? no_step : request.step;
  for (uint32_t source = 0; source < size(); ++source) {
    if (!request.has_step()) {
      all.push_back({source, nothing, Outcome::Taken, states_[source]});
    } else if (!add_ways(source, request.step, all)) {
      return {};
    }
  }
  const auto lacks_member = [](const Way& way) { return way.outcome == Outcome::Disabled && way.step == no_step; };
  if (std::ranges::any_of(all, lacks_member)) {
    const std::vector<bool> was_enabled = once_enabled(all);
    if (std::ranges::any_of(all, [&](const Way& way) { return lacks_member(way) && !was_enabled[way.source]; }))
      return {};
  }
  prefer(request.step, all);
  return all;
}

PossibleStates::Way PossibleStates::way_of(StepId step) const {
  const StateSet::Edge& edge = *std::ranges::find(states_.edges(), step, &StateSet::Edge::step);
  return {0, no_step, Outcome::Taken, states_[edge.target], {}, {step}};
}

std::vector<bool> PossibleStates::once_enabled(const std::vector<Way>& ways) const {
  std::vector<bool> marked(size());
  for (const Way& way : ways) marked[way.source] = marked[way.source] || way.outcome != Outcome::Disabled;
  if (states_.has_hidden_steps()) states_.spread(marked, false);
  return marked;
}

bool PossibleStates::may_be_forbidden(const std::vector<Way>& ways) const {
  return std::ranges::count(once_enabled(ways), false) > 0;
}

void PossibleStates::add_spontaneous_steps(std::vector<Way>& ways) {
  if (!states_.has_hidden_steps()) return;
  // Ways that come to one state are alike only if the reply cannot tell them apart.
  std::map<std::pair<Outcome, std::vector<Word>>, std::vector<size_t>> groups;
  for (size_t i = 0; i < ways.size(); ++i) {
    if (ways[i].outcome == Outcome::Taken || ways[i].outcome == Outcome::Disabled)
      groups[{ways[i].outcome, ways[i].result}].push_back(i);
  }
  for (const auto& [look, group] : groups) {
    std::vector<size_t> roots;
    scratch_.clear();
    for (const size_t i : group) {
      if (scratch_.add(ways[i].state)) roots.push_back(i);
    }
    scratch_.close();
    overflowed_ |= scratch_.is_too_large();
    std::vector<StepId> steps;
    for (uint32_t member = scratch_.roots(); member < scratch_.size(); ++member) {
      Way way = ways[roots[scratch_.path_to(member, steps)]];
      way.state = scratch_[member];
      way.then.insert(way.then.end(), steps.begin(), steps.end());
      ways.push_back(std::move(way));
    }
    if (scratch_.is_open()) ways.push_back({.outcome = Outcome::Cut});
  }
}

std::vector<PossibleStates::Way> PossibleStates::ways_like(StepId requested, StepId replied) {
  std::vector<Way> all;
  for (uint32_t source = 0; source < size(); ++source) {
    for (const StepId step : argument_lists(source, requested, replied, false)) add_outcomes(source, step, all);
  }
  prefer(requested, all);
  return all;
}

/// Those that read as `requested` does in the first state. Their plain arguments are those of `like`.
std::vector<StepId> PossibleStates::argument_lists(uint32_t source, StepId requested, StepId like,
                                                   bool any_observed) const {
  const ActionInfo& action = system_.signature().action_of(requested);
  const NamedValues sent = action.has_slots() ? show_step(system_, state(0), requested).arguments : NamedValues();
  const auto may_differ = [&](size_t i) {
    const Parameter& parameter = action.parameters[i];
    return parameter.is_slot || (parameter.observed && (any_observed || may_have_ids(system_.signature(), parameter)));
  };
  const auto reads_alike = [&](size_t i, const Value& member) {
    return action.parameters[i].observed || member == sent[i].second;
  };
  return steps_like(system_, state(source), like, may_differ, reads_alike);
}

bool PossibleStates::add_ways(uint32_t source, StepId requested, std::vector<Way>& ways) {
  const size_t first = ways.size();
  StepId disabled = source == 0 ? requested : no_step;
  if (source == 0 && add_outcomes(source, requested, ways)) return true;
  ways.resize(first);
  for (const StepId step : argument_lists(source, requested, requested, true)) {
    if (add_outcomes(source, step, ways)) return true;
    if (disabled == no_step) disabled = step;
  }
  if (ways.size() == first) ways.push_back({source, disabled, Outcome::Disabled, states_[source]});
  const auto is_cut = [](const Way& way) { return way.outcome == Outcome::Cut; };
  return !std::ranges::all_of(std::span(ways).subspan(first), is_cut);
}

bool PossibleStates::add_outcomes(uint32_t source, StepId step, std::vector<Way>& ways) {
  bool is_taken = false;
  // A short result leaves the other words alone, and equal results must have equal words.
  std::ranges::fill(next_.results, 0);
  expand_all(system_, {state(source), 1}, outcomes_of(system_.signature(), step), next_, [&] {
    is_taken |= next_.count > 0;
    for (uint32_t i = 0; i < next_.count; ++i) {
      ways.push_back({source,
                      next_.origins[i].step,
                      Outcome::Taken,
                      {next_.state(i), next_.state(i + 1)},
                      {next_.result(i), next_.result(i + 1)}});
    }
    for (const TransitionSource fault : next_.faults)
      ways.push_back({source, fault.step, Outcome::Fault, states_[source]});
    for (const Cut& cut : next_.cuts) ways.push_back({source, cut.origin.step, Outcome::Cut, states_[source]});
    return true;
  });
  return is_taken;
}

void PossibleStates::Layer::append_to(Requests& run) {
  position = run.size();
  const Link& link = links[followed];
  if (link.step != no_step) run.push_back({kind, link.step});
  for (const StepId step : link.then) run.push_back({Request::Kind::Step, step});
}

PossibleStates::Change PossibleStates::advance(std::vector<Way> ways, Requests& run) {
  Layer layer{run.back().kind};
  run.pop_back();
  size_t first = past_.size();
  for (uint32_t index = ways[0].source; first > 0 && past_[first - 1].followed != index; --first) {
    past_[first - 1].followed = index;
    index = past_[first - 1].links[index].source;
  }
  const auto kept = static_cast<ptrdiff_t>(first < past_.size() ? past_[first].position : run.size());
  const Requests replaced(run.begin() + kept, run.end());
  run.erase(run.begin() + kept, run.end());
  for (Layer& earlier : std::span(past_).subspan(first)) earlier.append_to(run);
  const bool is_revised =
      std::ranges::mismatch(replaced, std::span(run.begin() + kept, run.end())).in1 != replaced.end();

  states_.clear();
  for (Way& way : ways) {
    if (states_.add(way.state)) layer.links.push_back({way.source, way.step, std::move(way.then)});
  }
  states_.close();
  overflowed_ |= states_.is_too_large();
  std::vector<StepId> steps;
  for (uint32_t member = states_.roots(); member < states_.size(); ++member) {
    Link link = layer.links[states_.path_to(member, steps)];
    link.then.insert(link.then.end(), steps.begin(), steps.end());
    layer.links.push_back(std::move(link));
  }
  layer.append_to(run);
  const Change change{layer.position, is_revised};
  // No later reply can change the way to a state that all of these leave.
  if (std::ranges::count(layer.links, layer.links[0].source, &Link::source) == std::ssize(layer.links)) {
    past_.clear();
    links_ = 0;
  }
  if (size() > 1) {
    links_ += size();
    past_.push_back(std::move(layer));
  }
  return change;
}

}  // namespace vervet::testing
