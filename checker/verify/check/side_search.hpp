// What a large search does between its rounds, so that a deep fault is not found last: it spends a small share of its
// work on random runs, and looks for bad prefixes and fair loops among the first states. The share is counted in steps,
// so the result does not depend on time or threads. Nothing here can say that a property holds.
#pragma once

#include "verify/check/random_search.hpp"

namespace vervet {

class SideSearch {
 public:
  using OnViolation = std::function<void(const PropertyHeading&, Verdict)>;

  SideSearch(const TransitionSystem& system, const Presenter* presenter, const CheckOptions& options,
             OnViolation on_violation, Budget& budget);

  /// It is called after each round of a search. Returns why the search should end, if it should.
  std::optional<std::string> after_round(uint64_t states_expanded, const SearchStatus& status, ThreadPool& pool);

 private:
  bool is_decided(const PropertyHeading& heading) const;
  bool add(const PropertyHeading& heading, Verdict verdict);
  void look_at_first_states(uint64_t states);
  uint64_t steps_allowed(uint64_t states_expanded) const;
  std::optional<std::string> reason_to_end() const;

  const TransitionSystem& system_;
  const ModelSignature& signature_;
  const Presenter* presenter_;
  const CheckOptions& options_;
  OnViolation on_violation_;
  Budget& budget_;
  std::vector<size_t> properties_;
  RandomSearch random_;
  /// What the search itself knows. It is valid only during `after_round`.
  const SearchStatus* status_ = nullptr;
  std::vector<const PropertyHeading*> refuted_;
  bool has_failed_ = false;
  uint64_t next_runs_at_ = 0;
  uint64_t next_look_at_ = 0;
};

}  // namespace vervet
