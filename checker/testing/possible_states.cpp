#include "testing/possible_states.hpp"

#include <set>

#include "system/expansion.hpp"

namespace vervet::testing {
namespace {

void prefer(StepId step, std::vector<PossibleStates::Way>& ways) {
  std::ranges::stable_sort(ways, {}, [&](const PossibleStates::Way& way) {
    return std::tuple(way.source, way.outcome != Outcome::Taken, way.step != step);
  });
}

}  // namespace

PossibleStates::PossibleStates(const System& system, const std::atomic<bool>* stop)
    : system_(system), next_(system.signature(), 64) {
  next_.stop = stop;
}

void PossibleStates::reset(std::span<const Word> state) {
  states_.resize(1);
  states_[0].assign(state.begin(), state.end());
  past_.clear();
  links_ = 0;
}

bool PossibleStates::is_full() const {
  constexpr size_t most_links = size_t{1} << 21;
  return size() > most_states || links_ > most_links;
}

std::vector<PossibleStates::Way> PossibleStates::ways(Request request) {
  std::vector<Way> all;
  for (uint32_t source = 0; source < size(); ++source) {
    if (!request.has_step()) {
      all.push_back({source, request.step, Outcome::Taken, states_[source]});
    } else if (!add_ways(source, request.step, all)) {
      return {};
    }
  }
  prefer(request.step, all);
  return all;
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
    return action.parameters[i].is_slot || (any_observed && action.parameters[i].observed);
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
  return disabled != no_step && !std::ranges::all_of(std::span(ways).subspan(first), is_cut);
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

std::vector<StepId> PossibleStates::advance(std::vector<Way> ways) {
  std::vector<StepId> revised;
  uint32_t index = ways[0].source;
  for (auto layer = past_.rbegin(); layer != past_.rend() && layer->followed != index; ++layer) {
    layer->followed = index;
    revised.push_back(layer->links[index].step);
    index = layer->links[index].source;
  }
  std::ranges::reverse(revised);

  std::set<std::vector<Word>> seen;
  Layer layer;
  states_.clear();
  for (Way& way : ways) {
    if (!seen.insert(way.state).second) continue;
    states_.push_back(std::move(way.state));
    layer.links.push_back({way.source, way.step});
  }
  links_ = size() > 1 ? links_ + size() : 0;
  if (size() > 1) {
    past_.push_back(std::move(layer));
  } else {
    past_.clear();
  }
  return revised;
}

}  // namespace vervet::testing
