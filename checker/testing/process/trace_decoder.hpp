// Turns the steps of one saved trace into requests, and holds what else it says against the model.
#pragma once

#include "support/budget.hpp"
#include "testing/oracle.hpp"
#include "testing/process/json_matching.hpp"
#include "testing/process/reply_comparer.hpp"
#include "testing/process/saved_values.hpp"

namespace vervet::testing::process {

/// A trace's start, and then its steps.
using SavedSteps = std::vector<const boost::json::value*>;

/// This is null unless the value is an object with the key.
const boost::json::value* field(const boost::json::value& object, std::string_view key);
std::string text_field(const boost::json::value& object, std::string_view key);
/// How long the step waits, if it is an `elapse` for a positive time.
std::optional<int64_t> wait_in(const boost::json::value& step);

class TraceDecoder {
 public:
  /// What a trace says beside its steps is held against the model in one of these ways.
  enum class Checking : uint8_t {
    Everything,
    SharedVariables,  // a report may be on a spec, whose history variables this model lacks
    Nothing,
  };

  TraceDecoder(std::string path, const System& system, std::span<const Observable> observables, const Budget& budget);

  void gather_values(const SavedSteps& trace, SavedValues& named) const;
  /// Whether it may be a run of this model, going by its names.
  bool knows(const SavedSteps& trace) const;
  /// Without `concrete`, the trace gives each member of an `as` type as its index.
  void expect(const ConcreteValues* concrete, Checking checking);
  Requests read(const SavedSteps& trace, const std::string& label);

 private:
  /// A `def` is compiled only if a trace gives its value.
  struct Def {
    const Observable* observable = nullptr;
    std::unique_ptr<Projection> projection;
  };

  void check_outcome(const Oracle& model, const boost::json::value& step, Request request, Outcome outcome);
  Value value_of(Def& def, const Oracle& model) const;
  void check_value(const std::string& name, Value value, const boost::json::value& saved, Value start = {}) const;
  /// Some models give several actions one name.
  std::vector<const ActionInfo*> actions_for(const boost::json::value& step, bool starts) const;
  Request read_op(const boost::json::value& step) const;
  /// A wait is as many requests as it has steps of the model.
  Outcome read_wait(const boost::json::value& step, Requests& run);
  Request read_step(const boost::json::value& step, bool starts);
  std::optional<StepId> find_step(const ActionInfo& action, const boost::json::value& step, std::string& problem);
  /// The outcome with the step's "choices". If it has none, the first that fits its state and its result.
  std::optional<StepId> find_outcome(const ActionInfo& action, StepId first, const boost::json::value& step,
                                     std::string& problem);
  bool has_choices(StepId step, const boost::json::value& saved) const;
  bool fits(StepId outcome, const boost::json::value& step);
  bool is_saved_as(Value value, const boost::json::value& saved) const;

  /// Notes where the trace last sends each id.
  void find_last_uses(const SavedSteps& trace);
  /// The step, of those with these argument lists, that the saved one may be. Its new ids are bound.
  std::optional<StepId> find_step_by_ids(std::span<const StepId> lists, const boost::json::value& step);
  /// `spares` keeps the members whose ids are still to be sent from taking new ones.
  bool bind_step(StepId candidate, const boost::json::value& step, bool checks_outcome, bool spares);

  std::string path_;
  const System& system_;
  const ModelSignature& signature_;
  const Budget& budget_;
  Oracle model_;
  std::vector<std::string> variables_;
  std::map<std::string, Def> defs_;
  const ConcreteValues* concrete_ = nullptr;
  ArgumentIndex arguments_{nullptr};
  Checking checking_ = Checking::Everything;
  /// The key says whether the actions are starts, and has their name.
  std::map<std::pair<bool, std::string>, std::vector<const ActionInfo*>> actions_;
  /// This is there if the trace has ids that a program invented.
  std::optional<InventedIds> ids_;
  std::map<std::string, size_t> last_uses_;
  size_t position_ = 0;
};

}  // namespace vervet::testing::process
