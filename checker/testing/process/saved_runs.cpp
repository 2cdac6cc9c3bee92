#include "testing/process/saved_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <filesystem>

#include "support/text.hpp"
#include "testing/process/matching.hpp"
#include "testing/process/named_values.hpp"
#include "testing/process/trace_file.hpp"
#include "testing/tracker.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;

const json::value* field(const json::value& object, std::string_view key) {
  return object.is_object() ? object.get_object().if_contains(key) : nullptr;
}

std::string text_field(const json::value& object, std::string_view key) {
  const json::value* text = field(object, key);
  return text != nullptr && text->is_string() ? std::string(text->get_string()) : "";
}

/// A trace's start, and then its steps.
using Steps = std::vector<const json::value*>;

void find_traces(const json::value& value, std::vector<Steps>& traces) {
  const json::value* steps = field(value, "steps");
  if (steps != nullptr && steps->is_array() && field(value, "start") != nullptr) {
    traces.push_back({field(value, "start")});
    for (const json::value& step : steps->get_array()) traces.back().push_back(&step);
  } else if (value.is_array()) {
    for (const json::value& item : value.get_array()) find_traces(item, traces);
  } else if (value.is_object()) {
    for (const auto& entry : value.get_object()) {
      if (entry.key() != "expected" && entry.key() != "actual") find_traces(entry.value(), traces);
    }
  }
}

class Reader {
 public:
  Reader(std::string path, const System& system)
      : path_(std::move(path)), signature_(system.signature()), model_(system), variables_(variable_names(system)) {
    for (const ActionInfo& action : signature_.actions)
      actions_[{signature_.is_start(action), action.name}].push_back(&action);
  }

  void gather_values(const Steps& trace, NamedValues& named) const {
    for (const json::value* step : trace) {
      for (const ActionInfo* action : actions_for(*step, is_start(trace, step))) {
        for (const Parameter& parameter : action->parameters) {
          const json::value* given = argument(*step, parameter);
          if (given != nullptr && parameter.size > 0) named.gather(parameter.value(parameter.size - 1), *given);
        }
      }
    }
  }

  /// Whether it may be a run of this model, going by its names.
  bool knows(const Steps& trace) const {
    const json::value* state = field(*trace[0], "state");
    const auto is_shared = [&](const std::string& name) { return state != nullptr && field(*state, name) != nullptr; };
    return std::ranges::any_of(variables_, is_shared) && std::ranges::none_of(trace, [&](const json::value* step) {
             return actions_for(*step, is_start(trace, step)).empty();
           });
  }

  Requests read(const Steps& trace, const std::string& label, Ranks& ranks) {
    Requests run;
    for (const json::value* step : trace) {
      try {
        const bool starts = is_start(trace, step);
        run.push_back(starts || text_field(*step, "op").empty() ? read_step(*step, starts, ranks) : read_op(*step));
      } catch (const InputError& error) {
        throw InputError(Location{path_}, fmt::format("{}step {}: {}", label, run.size(), error.what()));
      }
      if (model_.apply(run.back()) == testing::Outcome::Fault) break;
    }
    return run;
  }

 private:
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
    for (const Request::Kind kind : {Reopen, Undo, Redo, Close}) {
      if (to_string(kind) != text_field(step, "op")) continue;
      if ((kind == Undo && !model_.can_undo()) || (kind == Redo && !model_.can_redo()))
        throw InputError(fmt::format("there is nothing to {}", to_string(kind)));
      return {kind};
    }
    throw InputError(fmt::format("unknown op {}", serialize(*field(step, "op"))));
  }

  Request read_step(const json::value& step, bool starts, Ranks& ranks) {
    const json::value* refused = field(step, "refused");
    const bool may_be_disabled = !starts && refused != nullptr && *refused == true;
    const std::vector<const ActionInfo*> actions = actions_for(step, starts);
    std::string problem = fmt::format("the model has no {} '{}'", starts ? "start" : "action",
                                      text_field(step, starts ? "name" : "action"));
    for (const ActionInfo* action : actions) {
      const std::optional<StepId> found = find_step(*action, step, ranks, problem);
      if (!found) continue;
      if (may_be_disabled || model_.probe(*found) != testing::Outcome::Disabled)
        return {starts ? Request::Kind::Start : Request::Kind::Step, *found};
      problem = fmt::format("the model does not enable {} here", signature_.show(*found));
    }
    throw InputError(problem);
  }

  static std::optional<StepId> find_step(const ActionInfo& action, const json::value& step, Ranks& ranks,
                                         std::string& problem) {
    std::vector<uint32_t> found;
    for (const Parameter& parameter : action.parameters) {
      const json::value* given = argument(step, parameter);
      const std::optional<uint32_t> rank = given != nullptr ? ranks.find(parameter, *given) : std::nullopt;
      if (!rank) {
        problem = given == nullptr ? fmt::format("{} needs the argument '{}'", action.name, parameter.name)
                                   : fmt::format("{} is not a value of the parameter '{}' of {}",
                                                 shorten(serialize(*given), 80), parameter.name, action.name);
        return std::nullopt;
      }
      found.push_back(*rank);
    }
    return step_with(action, found);
  }

  std::string path_;
  const ModelSignature& signature_;
  testing::Tracker model_;
  std::vector<std::string> variables_;
  /// By whether they are starts, and their name.
  std::map<std::pair<bool, std::string>, std::vector<const ActionInfo*>> actions_;
};

/// The report on a folder has traces of many models. Those of the model's own file must fit it, and so must those that
/// use its names, as the traces of a spec that imports it do.
std::vector<Steps> traces_for(const Reader& reader, const std::string& model, const json::array& files,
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

}  // namespace

SavedRuns read_saved_runs(const std::string& path, const System& system, ConcreteValues& drawn,
                          std::span<const SymmetricType* const> symmetric_types, const std::string& model) {
  const json::value file = read_trace_file(path);
  Reader reader(path, system);
  SavedRuns saved;
  std::vector<Steps> traces;
  if (const json::value* files = field(file, "files"); files != nullptr && files->is_array()) {
    traces = traces_for(reader, model, files->get_array(), saved.passed_over);
  } else {
    find_traces(file, traces);
  }
  if (traces.empty() && !saved.passed_over.empty()) {
    throw InputError(Location{path}, "there is no trace of this model in this file",
                     "it has traces of " + in_words(saved.passed_over));
  }
  if (traces.empty()) {
    throw InputError(Location{path}, "there is no trace in this file",
                     "give a trace, or a JSON report of check, walk or test that has one");
  }
  NamedValues named;
  for (const SymmetricType* symmetric_type : symmetric_types) {
    const json::value* all = field(file, "values");
    const json::value* own = all != nullptr ? field(*all, symmetric_type->name) : nullptr;
    if (own == nullptr || !own->is_array()) continue;
    for (const json::value& value : own->get_array()) named.add(*symmetric_type, value);
  }
  for (size_t i = 0; i < traces.size() && !symmetric_types.empty(); ++i) reader.gather_values(traces[i], named);
  // Only walks and tests have a seed, and drawn values. A trace on its own may be of either kind.
  const bool are_drawn = field(file, "seed") != nullptr || (field(file, "start") != nullptr && !named.are_indices);
  if (are_drawn) named.put_into(drawn);

  Ranks ranks(are_drawn ? &drawn : nullptr);
  for (const Steps& trace : traces) {
    const std::string label = traces.size() > 1 ? fmt::format("trace {}, ", saved.runs.size() + 1) : "";
    saved.runs.push_back(reader.read(trace, label, ranks));
  }
  return saved;
}

}  // namespace vervet::testing::process
