#include "testing/process/trace_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <filesystem>
#include <memory_resource>
#include <numeric>

#include "support/text.hpp"
#include "testing/oracle.hpp"
#include "testing/process/json_matching.hpp"
#include "testing/process/saved_values.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;

/// Boost.JSON has its own kind of memory resource. Its monotonic one gives blocks back with the wrong size.
class BudgetedMemory final : public json::memory_resource {
 public:
  explicit BudgetedMemory(MemoryBudget& budget) : arena_(&budget) {}

 private:
  void* do_allocate(size_t bytes, size_t alignment) override { return arena_.allocate(bytes, alignment); }
  void do_deallocate(void*, size_t, size_t) override {}
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  std::pmr::monotonic_buffer_resource arena_;
};

json::value parse_file(const std::string& path, const json::storage_ptr& storage, const Budget& budget) {
  constexpr size_t chunk = size_t{1} << 20;
  const SourceFile file(path, read_file(path));
  const std::string_view text = file.text();
  json::parse_options options;
  options.max_depth = deepest_json;
  json::stream_parser parser({}, options);
  parser.reset(storage);
  json::error_code error;
  uint32_t offset = 0;
  while (!error && offset < text.size()) {
    budget.throw_if_stopped();
    offset += static_cast<uint32_t>(parser.write(text.substr(offset, chunk), error));
  }
  if (!error) parser.finish(error);
  if (error) throw InputError(Span{&file, offset, offset}, "this is not JSON: " + error.message());
  return parser.release();
}

const json::value* field(const json::value& object, std::string_view key) {
  return object.is_object() ? object.get_object().if_contains(key) : nullptr;
}

std::string text_field(const json::value& object, std::string_view key) {
  const json::value* text = field(object, key);
  return text != nullptr && text->is_string() ? std::string(text->get_string()) : "";
}

/// A trace's start, and then its steps.
using Steps = std::vector<const json::value*>;

bool is_trace(const json::value& value) {
  const json::value* steps = field(value, "steps");
  return steps != nullptr && steps->is_array() && field(value, "start") != nullptr;
}

/// An item of a list of traces that is itself none is added as an empty trace, so that the reader refuses it.
void find_traces(const json::value& value, std::vector<Steps>& traces) {
  if (is_trace(value)) {
    traces.push_back({field(value, "start")});
    for (const json::value& step : field(value, "steps")->get_array()) traces.back().push_back(&step);
  } else if (value.is_array()) {
    const bool is_list_of_traces = std::ranges::any_of(value.get_array(), is_trace);
    for (const json::value& item : value.get_array()) {
      const size_t before = traces.size();
      find_traces(item, traces);
      if (is_list_of_traces && traces.size() == before) traces.emplace_back();
    }
  } else if (value.is_object()) {
    for (const auto& entry : value.get_object()) {
      if (entry.key() != "expected" && entry.key() != "actual") find_traces(entry.value(), traces);
    }
  }
}

/// How long the step waits, if it is an `elapse` for a positive time.
std::optional<int64_t> wait_in(const json::value& step) {
  const json::value* arguments = text_field(step, "action") == "elapse" ? field(step, "args") : nullptr;
  const json::value* time = arguments != nullptr ? field(*arguments, "n") : nullptr;
  return time != nullptr && time->is_int64() && time->get_int64() > 0 ? std::optional(time->get_int64()) : std::nullopt;
}

class TraceReader {
 public:
  /// What a trace says beside its steps is held against the model in one of these ways.
  enum class Checking : uint8_t {
    Everything,
    SharedVariables,  // a report may be on a spec, whose history variables this model lacks
    Nothing,
  };

  TraceReader(std::string path, const System& system, std::span<const Observable> observables, const Budget& budget)
      : path_(std::move(path)),
        system_(system),
        signature_(system.signature()),
        budget_(budget),
        model_(system, &budget.stop_flag()),
        variables_(variable_names(system)) {
    for (const Observable& observable : observables) {
      if (std::ranges::count(variables_, observable.name) == 0) defs_[observable.name].observable = &observable;
    }
    for (const ActionInfo& action : signature_.actions)
      actions_[{signature_.is_start(action), action.name}].push_back(&action);
  }

  void gather_values(const Steps& trace, SavedValues& named) const {
    // An array that an `as` type indexes names all of that type's values, in their order.
    const Value shape = system_.show_state(std::vector<Word>(signature_.words()).data());
    for (size_t i = 0; i < variables_.size(); ++i) {
      const json::value* state = field(*trace[0], "state");
      const json::value* saved = state != nullptr ? field(*state, variables_[i]) : nullptr;
      if (saved != nullptr) named.gather(shape.items[i], *saved);
    }
    for (const json::value* step : trace) {
      budget_.throw_if_stopped();
      for (const ActionInfo* action : actions_for(*step, is_start(trace, step))) {
        for (const Parameter& parameter : action->parameters) {
          const json::value* given = argument(*step, parameter);
          if (given != nullptr) named.gather(parameter, *given);
        }
      }
    }
  }

  /// Whether it may be a run of this model, going by its names.
  bool knows(const Steps& trace) const {
    if (trace.empty()) return true;
    const json::value* state = field(*trace[0], "state");
    const auto is_shared = [&](const std::string& name) { return state != nullptr && field(*state, name) != nullptr; };
    return std::ranges::any_of(variables_, is_shared) && std::ranges::none_of(trace, [&](const json::value* step) {
             return actions_for(*step, is_start(trace, step)).empty();
           });
  }

  /// Without `concrete`, the trace gives each member of an `as` type as its index.
  void expect(const ConcreteValues* concrete, Checking checking) {
    concrete_ = concrete;
    arguments_ = ArgumentIndex(concrete);
    checking_ = checking;
  }

  Requests read(const Steps& trace, const std::string& label) {
    Requests run;
    Outcome outcome = Outcome::Taken;
    for (size_t position = 0; position < trace.size() && outcome != Outcome::Fault; ++position) {
      budget_.throw_if_stopped();
      const json::value& step = *trace[position];
      try {
        if (field(step, "omitted_steps") != nullptr) throw InputError("the trace was cut short when it was written");
        check_form(step);
        if (!run.empty() && run.back().kind == Request::Kind::Close) throw InputError("no step can follow 'close'");
        const bool starts = is_start(trace, &step);
        if (!starts && signature_.elapse() != no_step && text_field(step, "action") == "elapse") {
          outcome = read_wait(step, run);
        } else {
          run.push_back(starts || text_field(step, "op").empty() ? read_step(step, starts) : read_op(step));
          outcome = model_.apply(run.back());
        }
        if (checking_ != Checking::Nothing && outcome != Outcome::Fault)
          check_outcome(model_, step, run.back(), outcome);
      } catch (const InputError& error) {
        throw InputError(Location{path_}, fmt::format("{}step {}: {}", label, position, error.what()),
                         error.diagnostics()[0].hint);
      }
    }
    return run;
  }

 private:
  /// A `def` is compiled only if a trace gives its value.
  struct Def {
    const Observable* observable = nullptr;
    std::unique_ptr<Projection> projection;
  };

  /// What stands under a misspelt key would never be held against the model.
  static void check_form(const json::value& step) {
    static const std::vector<std::string> keys{"op",    "action", "name", "args", "observed", "refused", "returns",
                                               "state", "error",  "file", "line", "comment",  "choices"};
    if (!step.is_object()) throw InputError("a step must be an object");
    for (const auto& [key, value] : step.get_object()) {
      if (std::ranges::find(keys, std::string_view(key)) == keys.end()) {
        const std::string guess = suggest(key, keys);
        throw InputError(fmt::format("unknown key '{}'", shorten(key, 80)),
                         guess.empty() ? R"(variables go in "state", and a remark in "comment")" : guess);
      }
      if (key == "refused" && !value.is_bool()) throw InputError("\"refused\" must be true or false");
    }
  }

  [[noreturn]] static void reject(const std::string& difference) {
    throw InputError(
        difference,
        "use the model and the -D values that made the trace, or keep only \"action\" and \"args\" of each step");
  }

  void check_outcome(const Oracle& model, const json::value& step, Request request, Outcome outcome) {
    const bool is_taken_step = request.kind == Request::Kind::Step && outcome == Outcome::Taken;
    if (is_taken_step && is_refused(step)) reject("the trace has this step as refused, and the model enables it");
    if (field(step, "error") != nullptr) reject("the trace has this step as an error, and in the model it is none");
    if (const json::value* saved = field(step, "returns")) {
      const bool has_result = is_taken_step && signature_.action_of(request.step).has_result;
      check_value("the result", has_result ? system_.show_result(request.step, model.result()) : Value(), *saved);
    }
    const json::value* saved = field(step, "state");
    if (saved == nullptr) return;
    if (!saved->is_object()) throw InputError("\"state\" must be an object");
    Value state = system_.show_state(model.state().data());
    size_t known = 0;
    for (size_t i = 0; i < variables_.size(); ++i) {
      const json::value* value = field(*saved, variables_[i]);
      if (value == nullptr) continue;
      check_value(variables_[i], std::move(state.items[i]), *value);
      ++known;
    }
    if (known == saved->get_object().size()) return;
    const bool may_have_history = known == variables_.size() || (known > 0 && checking_ == Checking::SharedVariables);
    for (const auto& [name, value] : saved->get_object()) {
      if (const auto def = defs_.find(name); def != defs_.end()) {
        check_value(def->first, value_of(def->second, model), value);
      } else if (!may_have_history && std::ranges::count(variables_, std::string_view(name)) == 0) {
        throw InputError(fmt::format("the model has no variable '{}'", shorten(name, 80)), suggest(name, variables_));
      }
    }
  }

  Value value_of(Def& def, const Oracle& model) const {
    if (!def.projection) def.projection = def.observable->projection();
    std::vector<Word> image(def.projection->words());
    if (const auto fault = def.projection->project(model.state().data(), image.data(), &budget_.stop_flag())) {
      budget_.throw_if_stopped();
      reject(fmt::format("{} has a value in the trace, and is an error in the model: {}", def.observable->name,
                         fault->message));
    }
    return def.projection->show(image.data()).items[0];
  }

  void check_value(const std::string& name, Value value, const json::value& saved) const {
    if (concrete_ != nullptr) concrete_->rewrite(value);
    if (matches(value, saved)) return;
    reject(fmt::format("{} is {} in the trace, and {} in the model", name, shorten(to_string_like(saved, value), 80),
                       shorten(to_string(value), 80)));
  }

  static bool is_refused(const json::value& step) {
    const json::value* refused = field(step, "refused");
    return refused != nullptr && *refused == true;
  }

  static bool is_start(const Steps& trace, const json::value* step) {
    return step == trace[0] || text_field(*step, "op") == to_string(Request::Kind::Start);
  }

  static const json::value* argument(const json::value& step, const Parameter& parameter) {
    for (const char* key : {"args", "observed"}) {
      const json::value* arguments = field(step, key);
      if (arguments != nullptr && field(*arguments, parameter.name) != nullptr)
        return field(*arguments, parameter.name);
    }
    return nullptr;
  }

  /// Some models give several actions one name.
  std::vector<const ActionInfo*> actions_for(const json::value& step, bool starts) const {
    const std::string name = text_field(step, starts ? "name" : "action");
    if (const auto found = actions_.find({starts, name}); found != actions_.end()) return found->second;
    std::vector<const ActionInfo*> all_starts;
    for (const ActionInfo& action : signature_.actions) {
      if (starts && name.empty() && signature_.is_start(action)) all_starts.push_back(&action);
    }
    return all_starts;
  }

  Request read_op(const json::value& step) const {
    using enum Request::Kind;
    for (const Request::Kind kind : {Reopen, Undo, Redo, Close, Observe}) {
      if (to_string(kind) != text_field(step, "op")) continue;
      if ((kind == Undo && !model_.can_undo()) || (kind == Redo && !model_.can_redo()))
        throw InputError(fmt::format("there is nothing to {}", to_string(kind)));
      return {kind};
    }
    throw InputError(fmt::format("unknown op {}", serialize(*field(step, "op"))));
  }

  /// A wait is as many requests as it has steps of the model.
  Outcome read_wait(const json::value& step, Requests& run) {
    constexpr int64_t most_steps = 10'000'000;
    const Request request{Request::Kind::Step, signature_.elapse()};
    const int64_t unit = signature_.action_of(request.step).traits.duration;
    const int64_t time = wait_in(step).value_or(0);
    if (time == 0 || time % unit != 0 || time / unit > most_steps) {
      throw InputError(fmt::format("elapse needs the argument 'n', a multiple of {} from {} to {} times that", unit,
                                   unit, with_commas(most_steps)));
    }
    for (int64_t passed = 0; passed < time; passed += unit) {
      budget_.throw_if_stopped();
      run.push_back(request);
      const Outcome outcome = model_.apply(request);
      if (outcome == Outcome::Fault) return outcome;
      if (outcome == Outcome::Taken) continue;
      throw InputError(fmt::format("the model lets only {} pass here, because then {}", passed,
                                   outcome == Outcome::Cut ? "an assumption cuts the wait" : "an action is urgent"));
    }
    return Outcome::Taken;
  }

  Request read_step(const json::value& step, bool starts) {
    const bool may_be_disabled = !starts && is_refused(step);
    const std::vector<const ActionInfo*> actions = actions_for(step, starts);
    std::string problem = fmt::format("the model has no {} '{}'", starts ? "start" : "action",
                                      text_field(step, starts ? "name" : "action"));
    for (const ActionInfo* action : actions) {
      const std::optional<StepId> found = find_step(*action, step, problem);
      if (!found) continue;
      const Outcome outcome = model_.probe(*found);
      if (outcome == Outcome::Cut) {
        throw InputError(fmt::format("an assumption of the model cuts {} here",
                                     show_step(system_, model_.state().data(), *found).label()),
                         "widen the assumption, or use the -D values that made the trace");
      }
      if (may_be_disabled || outcome != Outcome::Disabled)
        return {starts ? Request::Kind::Start : Request::Kind::Step, *found};
      problem =
          fmt::format("the model does not enable {} here", show_step(system_, model_.state().data(), *found).label());
    }
    throw InputError(problem);
  }

  std::optional<StepId> find_step(const ActionInfo& action, const json::value& step, std::string& problem) {
    std::vector<uint32_t> found;
    for (const Parameter& parameter : action.parameters) {
      const json::value* given = argument(step, parameter);
      std::optional<uint32_t> rank;
      if (given != nullptr) rank = parameter.is_slot ? 0 : arguments_.find(parameter, *given);
      if (!rank) {
        problem = given == nullptr ? fmt::format("{} needs the argument '{}'", action.name, parameter.name)
                                   : fmt::format("{} is not a value of the parameter '{}' of {}",
                                                 shorten(serialize(*given), 80), parameter.name, action.name);
        return std::nullopt;
      }
      found.push_back(*rank);
    }
    for (const char* key : {"args", "observed"}) {
      const json::value* arguments = field(step, key);
      if (arguments == nullptr || !arguments->is_object()) continue;
      for (const auto& entry : arguments->get_object()) {
        if (std::ranges::count(action.parameters, std::string_view(entry.key()), &Parameter::name) > 0) continue;
        problem = fmt::format("{} has no parameter '{}'", action.name, shorten(entry.key(), 80));
        return std::nullopt;
      }
    }
    const auto is_slot = [&](size_t i) { return action.parameters[i].is_slot; };
    const auto is_given = [&](size_t i, const Value& member) {
      return is_saved_as(member, *argument(step, action.parameters[i]));
    };
    const std::vector<StepId> named =
        steps_like(system_, model_.state().data(), step_with(action, found), is_slot, is_given);
    if (!named.empty()) return action.outcomes > 1 ? find_outcome(action, named[0], step, problem) : named[0];
    problem = fmt::format("an argument of {} is not a member of its collection here", action.name);
    return std::nullopt;
  }

  /// The outcome with the step's "choices". If it has none, the first that fits its state and its result.
  std::optional<StepId> find_outcome(const ActionInfo& action, StepId first, const json::value& step,
                                     std::string& problem) {
    std::vector<StepId> enabled;
    model_.list_enabled({number_of(first), number_of(first) + action.outcomes}, enabled);
    if (enabled.empty()) return model_.first_outcome(first, Outcome::Cut).value_or(first);
    const json::value* saved = field(step, "choices");
    for (const StepId outcome : enabled) {
      budget_.throw_if_stopped();
      if (saved != nullptr ? has_choices(outcome, *saved) : fits(outcome, step)) return outcome;
    }
    if (saved == nullptr) return enabled[0];
    problem =
        fmt::format("the model does not allow the choices {} for {} here", shorten(serialize(*saved), 80), action.name);
    return std::nullopt;
  }

  bool has_choices(StepId step, const json::value& saved) const {
    const auto is_alike = [&](const std::pair<std::string, Value>& choice, const json::value& entry) {
      return field(entry, choice.first) != nullptr && is_saved_as(choice.second, *field(entry, choice.first));
    };
    return saved.is_array() &&
           std::ranges::equal(system_.choices(model_.state().data(), step), saved.get_array(), is_alike);
  }

  bool fits(StepId outcome, const json::value& step) {
    Oracle trial(system_, &budget_.stop_flag());
    trial.jump_to(model_.state().data());
    const Request request{Request::Kind::Step, outcome};
    if (trial.apply(request) == Outcome::Fault) return field(step, "error") != nullptr;
    return ErrorLog().attempt([&] { check_outcome(trial, step, request, Outcome::Taken); });
  }

  bool is_saved_as(Value value, const json::value& saved) const {
    if (concrete_ != nullptr) concrete_->rewrite(value);
    return matches(value, saved);
  }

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
};

/// The report on a folder has traces of many models. Those of the model's own file must fit it, and so must those that
/// use its names, as the traces of a spec that imports it do.
std::vector<Steps> traces_for(const TraceReader& reader, const std::string& model, const json::array& files,
                              std::vector<std::string>& passed_over) {
  std::vector<Steps> chosen;
  for (const json::value& entry : files) {
    std::vector<Steps> traces;
    find_traces(entry, traces);
    const std::string name = text_field(entry, "file");
    std::error_code missing;
    if (std::filesystem::equivalent(name, model, missing) ||
        std::ranges::all_of(traces, [&](const Steps& trace) { return reader.knows(trace); })) {
      chosen.insert(chosen.end(), traces.begin(), traces.end());
    } else {
      passed_over.push_back(name);
    }
  }
  return chosen;
}

/// Whether the file is a report of `check` that says it was made under other -D values. Its counterexamples are then
/// known to be runs of another model, such as one with a fault switched on.
bool is_check_of_other_constants(const json::value& file, const ModelOrigin& origin) {
  const json::value* conditions = field(file, "conditions");
  if (conditions == nullptr || (field(file, "properties") == nullptr && field(file, "files") == nullptr)) return false;
  json::object ours;
  for (const auto& [name, value] : origin.defines) ours[name] = value;
  const json::value* theirs = field(*conditions, "defines");
  return theirs != nullptr ? *theirs != ours : !ours.empty();
}

}  // namespace

int64_t common_wait(const std::string& path, Limits limits) {
  // A pipe can be read only once.
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return 0;
  if (read_file(path).find("\"elapse\"") == std::string::npos) return 0;
  limits.on_progress = nullptr;
  Budget budget(std::move(limits));
  BudgetedMemory memory(budget.memory());
  json::monotonic_resource storage(1024, &memory);
  const json::value file = parse_file(path, &storage, budget);
  std::vector<Steps> traces;
  find_traces(file, traces);
  int64_t divisor = 0;
  for (const Steps& trace : traces) {
    for (const json::value* step : trace) divisor = std::gcd(divisor, wait_in(*step).value_or(0));
  }
  return divisor;
}

SavedRuns read_saved_runs(const std::string& path, const System& system, ConcreteValues& concrete,
                          const ModelOrigin& origin, Budget& budget, std::span<const Observable> observables) {
  BudgetedMemory memory(budget.memory());
  const json::value file = parse_file(path, &memory, budget);
  TraceReader reader(path, system, observables, budget);
  std::vector<std::string> passed_over;
  std::vector<Steps> traces;
  if (const json::value* files = field(file, "files"); files != nullptr && files->is_array()) {
    traces = traces_for(reader, origin.file, files->get_array(), passed_over);
  } else {
    find_traces(file, traces);
  }
  if (traces.empty() && !passed_over.empty()) {
    throw InputError(Location{path}, "there is no trace of this model in this file",
                     "it has traces of " + in_words(passed_over));
  }
  if (traces.empty()) {
    throw InputError(Location{path}, "there is no trace in this file",
                     "give a trace, or a JSON report of check, walk or test that has one");
  }
  if (const auto broken = std::ranges::find_if(traces, &Steps::empty); broken != traces.end()) {
    throw InputError(Location{path},
                     fmt::format(R"(trace {} needs a "start", and a list of "steps")", broken - traces.begin() + 1));
  }
  SavedValues named;
  for (const SymmetricType* symmetric_type : concrete.types()) {
    const json::value* all = field(file, "values");
    const json::value* own = all != nullptr ? field(*all, symmetric_type->name) : nullptr;
    if (own == nullptr || !own->is_array()) continue;
    for (const json::value& value : own->get_array()) named.add(*symmetric_type, value);
  }
  for (size_t i = 0; i < traces.size() && !concrete.types().empty(); ++i) reader.gather_values(traces[i], named);
  // Only walks and tests have a seed, and concrete values. A trace on its own may be of either kind.
  const bool are_concrete = field(file, "seed") != nullptr || (field(file, "start") != nullptr && !named.are_indices);
  if (are_concrete) named.put_into(concrete);

  SavedRuns saved;
  if (!passed_over.empty())
    saved.warnings.push_back("the traces of other models are left out: " + in_words(passed_over));
  using enum TraceReader::Checking;
  const bool may_be_of_a_spec = field(file, "result") != nullptr && field(file, "seed") == nullptr;
  TraceReader::Checking checking = may_be_of_a_spec ? SharedVariables : Everything;
  if (is_check_of_other_constants(file, origin)) {
    saved.warnings.emplace_back(
        "this check had other -D values, so its states are not this model's; its steps are replayed");
    checking = Nothing;
  }
  reader.expect(are_concrete ? &concrete : nullptr, checking);
  for (const Steps& trace : traces) {
    const std::string label = traces.size() > 1 ? fmt::format("trace {}, ", saved.runs.size() + 1) : "";
    saved.runs.push_back(reader.read(trace, label));
  }
  return saved;
}

}  // namespace vervet::testing::process
