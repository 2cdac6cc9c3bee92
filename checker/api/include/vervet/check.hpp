// Visits every reachable state of a machine, and decides each of its properties.
#pragma once

#include <vervet/machine.hpp>

namespace vervet::api {

/// A run that reaches one of these is incomplete.
struct Limits {
  std::optional<uint64_t> max_states = {};
  std::optional<uint64_t> max_depth = {};
  /// This counts the bytes of the whole process. What the operating system allows is always a limit too.
  std::optional<size_t> max_memory = {};
  std::optional<double> timeout_seconds = {};
};

enum class Search : uint8_t { BreadthFirst, DepthFirst };

struct CheckOptions {
  /// More than one says that the machine's functions are safe to call on several threads at once.
  unsigned threads = 1;
  Search search = Search::BreadthFirst;
  /// The names of the properties to decide, or none for all.
  std::vector<std::string> only = {};
  bool deadlock = true;
  bool fail_fast = false;
  Limits limits = {};
  /// Whether to test that states which count as one behave alike, and that each behaves the same every time.
  bool audit = true;
};

struct PropertyReport {
  std::string name;
  Result result = Result::Incomplete;
  /// If the trace goes on for ever, its last step leads back to the state with this index.
  std::optional<size_t> loop;
};

namespace detail {

struct CheckSummary : Report {
  uint64_t states = 0;
  uint64_t transitions = 0;
  uint64_t depth = 0;
  std::vector<PropertyReport> properties;

  /// Throws Misuse unless such a property was checked.
  size_t index_of(std::string_view name) const;
};

/// The sink gets each trace under the index of its property.
CheckSummary check(const MachineSpec& machine, const CheckOptions& options, const RunSink& sink);

}  // namespace detail

template <class State>
class [[nodiscard]] CheckReport : public detail::CheckSummary {
 public:
  CheckReport(detail::CheckSummary summary, std::vector<Run<State>> runs)
      : CheckSummary(std::move(summary)), runs_(std::move(runs)) {
    runs_.resize(properties.size());
  }

  /// "deadlock" and "errors" are properties too.
  const PropertyReport& operator[](std::string_view name) const { return properties[index_of(name)]; }
  /// The counterexample or the witness, which is empty where there is none.
  const Run<State>& trace(std::string_view name) const { return runs_[index_of(name)]; }

 private:
  std::vector<Run<State>> runs_;
};

template <class State>
CheckReport<State> check(const Machine<State>& machine, const CheckOptions& options = {}) {
  std::vector<Run<State>> runs;
  detail::CheckSummary summary = detail::check(machine.spec(), options, detail::sink_into(runs));
  return {std::move(summary), std::move(runs)};
}

}  // namespace vervet::api
