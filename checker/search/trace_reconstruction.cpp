#include "search/trace_reconstruction.hpp"

#include <algorithm>
#include <bitset>
#include <utility>

#include "search/lift.hpp"
#include "search/worker.hpp"

namespace vervet {
namespace {

/// A trace in the making, from its end.
struct Trail {
  /// The state whose predecessor is sought, and the best so far.
  std::vector<Word> state;
  std::vector<Word> predecessor;
  StepId step = no_step;
  std::vector<StepId> steps_backwards;
  /// Under symmetry: the states that those steps lead to.
  std::vector<Word> orbits_backwards;
};

class Retracer {
 public:
  Retracer(const System& system, const Symmetry* symmetry, const Store& store, ThreadPool& pool)
      : system_(system),
        symmetry_(symmetry),
        signature_(system.signature()),
        store_(store),
        pool_(pool),
        sizes_(signature_),
        scratch_(pool.size()) {}

  /// Moves each trail one step back, into `level`, or to a start where that is empty.
  void step_back(std::span<Trail* const> trails, std::span<const Range> level) {
    trails_ = trails;
    for (const Trail* trail : trails) wanted_.set(filter_slot(trail->state.data()));
    if (level.empty()) {
      std::ranges::fill(scratch(0).states, 0);
      scan(scratch(0), 1, signature_.starts);
    } else {
      const bool shared = level.size() > 1 || level[0].size() > 4 * sizes_.states;
      Frontier frontier(level, sizes_.states, shared ? pool_.size() : 1);
      const auto scan_level = [&](unsigned member) {
        for (Range batch = frontier.take(member); !batch.empty(); batch = frontier.take(member)) {
          store_.load(batch, scratch(member).states.data());
          scan(scratch(member), batch.size(), signature_.steps);
        }
      };
      shared ? pool_.run(scan_level) : scan_level(0);
    }
    for (Trail* trail : trails) {
      wanted_.reset(filter_slot(trail->state.data()));
      trail->steps_backwards.push_back(std::exchange(trail->step, no_step));
      if (symmetry_ != nullptr)
        trail->orbits_backwards.insert(trail->orbits_backwards.end(), trail->state.begin(), trail->state.end());
      trail->state.swap(trail->predecessor);
    }
  }

 private:
  struct Scratch {
    std::vector<Word> states;
    Successors successors;
    std::unique_ptr<Canonicaliser> canonicaliser;
  };
  static constexpr unsigned filter_bits = 16;

  Scratch& scratch(unsigned member) {
    auto& scratch = scratch_[member];
    if (!scratch)
      scratch.emplace(std::vector<Word>(sizes_.states * signature_.words()), Successors(signature_, sizes_.successors),
                      symmetry_ != nullptr ? symmetry_->canonicaliser(nullptr) : nullptr);
    return *scratch;
  }

  size_t filter_slot(const Word* state) const {
    Word mixed = 0;
    for (size_t i = 0; i < signature_.words(); ++i) mixed = (mixed + state[i]) * 0x9E3779B97F4A7C15;
    return mixed >> (64 - filter_bits);
  }

  void scan(Scratch& scratch, uint32_t count, Range steps) {
    Successors& successors = scratch.successors;
    successors.keep_self_loops = steps.begin < signature_.starts.end;
    while (!steps.empty()) {
      system_.expand({scratch.states.data(), count}, steps, successors);
      if (scratch.canonicaliser) scratch.canonicaliser->canonicalise(successors.states.data(), successors.count);
      for (size_t i = 0; i < successors.count; ++i) {
        if (!wanted_[filter_slot(successors.state(i))]) continue;
        offer(std::span(scratch.states).subspan(successors.origins[i].source * signature_.words(), signature_.words()),
              successors.origins[i].step, successors.state(i));
      }
    }
  }

  void offer(std::span<const Word> source, StepId step, const Word* target) {
    const std::scoped_lock lock(offering_);
    for (Trail* trail : trails_) {
      if (!std::equal(trail->state.begin(), trail->state.end(), target)) continue;
      // A state's steps are offered in order, so its first is its least.
      if (trail->step != no_step && !std::ranges::lexicographical_compare(source, trail->predecessor)) continue;
      trail->predecessor.assign(source.begin(), source.end());
      trail->step = step;
    }
  }

  const System& system_;
  const Symmetry* symmetry_;
  const ModelSignature& signature_;
  const Store& store_;
  ThreadPool& pool_;
  BatchSizes sizes_;
  std::vector<std::optional<Scratch>> scratch_;
  std::span<Trail* const> trails_;
  std::bitset<size_t{1} << filter_bits> wanted_;
  std::mutex offering_;
};

}  // namespace

bool Levels::close_level() {
  if (ranges.size() == (ends_.empty() ? 0 : ends_.back())) return false;
  ends_.push_back(static_cast<uint32_t>(ranges.size()));
  return true;
}

void Levels::keep_first(size_t levels) {
  ends_.resize(levels);
  ranges.resize(levels == 0 ? 0 : ends_.back());
}

std::vector<Trace> reconstruct_trace(const System& system, const Symmetry* symmetry, const Store& store,
                                     const Levels& levels, std::span<const Sighting> sightings, ThreadPool& pool) {
  std::vector<Trail> trails(sightings.size());
  std::multimap<int64_t, Trail*, std::greater<>> waiting;
  for (size_t i = 0; i < sightings.size(); ++i) {
    trails[i].state = sightings[i].state;
    if (sightings[i].step != no_step) trails[i].steps_backwards.push_back(sightings[i].step);
    waiting.emplace(sightings[i].level, &trails[i]);
  }
  Retracer retracer(system, symmetry, store, pool);
  std::vector<Trail*> active;
  for (int64_t level = waiting.empty() ? -1 : waiting.begin()->first; level >= 0; --level) {
    for (; !waiting.empty() && waiting.begin()->first == level; waiting.erase(waiting.begin()))
      active.push_back(waiting.begin()->second);
    retracer.step_back(active, level > 0 ? levels[static_cast<size_t>(level - 1)] : std::span<const Range>());
  }
  std::vector<Trace> traces;
  for (size_t i = 0; i < trails.size(); ++i) {
    std::vector<StepId>& steps = trails[i].steps_backwards;
    std::ranges::reverse(steps);
    if (symmetry != nullptr) lift(system, *symmetry, trails[i].orbits_backwards, sightings[i], steps);
    traces.push_back(Trace::replay(system, steps));
  }
  return traces;
}

}  // namespace vervet
