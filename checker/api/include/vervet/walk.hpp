// Plans the shortest walks that cover a machine.
#pragma once

#include <vervet/check.hpp>

namespace vervet::api {

enum class Cover : uint8_t { States, Transitions, Actions, Pairs, Pairwise };

/// A function of the state. In a cover, all states for which it gives one value are one goal.
class View {
 public:
  View() = default;
  template <class State, class F>
  View(const Machine<State>& machine, F project) : state(machine.spec().state) {
    constexpr bool fits = requires { requires detail::Storable<detail::Returned<F, const State>>; };
    static_assert(fits, "vervet: a view takes (const State&), and returns a type that could be a state");
    if constexpr (fits) {
      using Image = detail::Returned<F, const State>;
      image = &detail::type_of<Image>;
      pack = [project](const void* it, detail::InternTable& table, detail::Word* out) {
        const auto packed = detail::pack<Image>(std::invoke(project, *static_cast<const State*>(it)), table);
        std::memcpy(out, &packed, sizeof packed);
      };
    }
  }

  const detail::Type* state = nullptr;
  const detail::Type* image = nullptr;
  std::function<void(const void* state, detail::InternTable& table, detail::Word* out)> pack;
};

struct WalkOptions {
  Cover cover = Cover::States;
  View view = {};
  /// What starting afresh costs, in steps.
  uint64_t restart_cost = 10;
  std::optional<uint32_t> max_length = {};
  Limits limits = {};
  /// The names of the actions that the walks may miss.
  std::vector<std::string> excuse = {};
  /// Whether to audit the machine, as in CheckOptions.
  bool audit = true;
};

enum class Format : uint8_t { Text, Json, Markdown };

namespace detail {

struct PlannedWalks;

/// A suite may be large, so `text` is only its summary, and `json` is empty: `write` streams the whole.
struct WalkSummary : Report {
  uint64_t goals = 0;
  uint64_t covered = 0;
  uint64_t steps = 0;
  uint64_t cost = 0;
  /// No walks that cover the same cost less.
  uint64_t lower_bound = 0;

  /// This takes the steps again, so whatever the machine's functions refer to must still be there.
  void write(std::ostream& out, Format format) const;

  std::shared_ptr<const PlannedWalks> planned;
};

WalkSummary plan_walks(const MachineSpec& machine, const WalkOptions& options);
void list_walks(const PlannedWalks& planned, const RunSink& sink);

}  // namespace detail

template <class State>
struct [[nodiscard]] WalkReport : detail::WalkSummary {
  /// Like `write`, this takes the steps again.
  std::vector<Run<State>> walks() const {
    std::vector<Run<State>> runs;
    detail::list_walks(*planned, detail::sink_into(runs));
    return runs;
  }
};

template <class State>
WalkReport<State> walk(const Machine<State>& machine, const WalkOptions& options = {}) {
  return {detail::plan_walks(machine.spec(), options)};
}

}  // namespace vervet::api
