#include "temporal/temporal.hpp"

#include "temporal/ctl_check.hpp"
#include "temporal/ltl_check.hpp"

namespace vervet {

using namespace temporal;

struct TemporalChecker::Shared {
  Shared(const System& system, const Exploration& exploration, Budget& budget)
      : runs(system, exploration, budget), sets(runs), is_complete(exploration.is_complete()) {}

  Runs runs;
  CtlSets sets;
  bool is_complete;
};

TemporalChecker::TemporalChecker(const System& system, const Exploration& exploration, Budget& budget)
    : shared_(std::make_unique<Shared>(system, exploration, budget)) {
  budget.report_activity("deciding temporal properties");
}

TemporalChecker::~TemporalChecker() = default;

void TemporalChecker::refuse_oversized(const PropertyInfo& property) {
  if (property.heading.kind == PropertyKind::Ltl) refuse_oversized_ltl(property, Budget());
}

Verdict TemporalChecker::decide(const PropertyInfo& property) {
  auto& [runs, sets, is_complete] = *shared_;
  const bool is_ltl = property.heading.kind == PropertyKind::Ltl;
  try {
    if (auto violated = is_ltl ? refute_ltl(runs, property) : refute_ctl(runs, sets, property))
      return std::move(*violated);
    if (!is_complete) return Incomplete{"the search did not finish"};
    if (!property.trigger || (is_ltl ? ltl_trigger_happens(runs, property) : ctl_trigger_happens(runs, sets, property)))
      return temporal_holds(property);
    return never_triggered(property);
  } catch (const AutomatonTooLarge&) {
    return Incomplete{"its automaton has over 250,000 transitions; move its assumptions into 'fair' lines"};
  } catch (const AtomFailed&) {
    return Incomplete{"evaluating it is an error"};
  }
}

}  // namespace vervet
