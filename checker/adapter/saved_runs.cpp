#include "adapter/saved_runs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>

#include "adapter/matching.hpp"
#include "base/text.hpp"
#include "drive/tracker.hpp"

namespace vervet::adapter {
namespace {

namespace json = boost::json;

json::value parse_file(const std::string& path) {
  const SourceFile file(path, read_file(path));
  json::parse_options options;
  options.max_depth = deepest_json;
  json::parser parser({}, options);
  json::error_code error;
  const auto offset = static_cast<uint32_t>(parser.write(file.text(), error));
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

/// The values that a file has for each `as` type, in the order in which they first appear.
class NamedValues {
 public:
  /// `shape` is the greatest value of the type, in which every part is present.
  void gather(const Value& shape, const json::value& json) {
    const bool is_drawn = shape.family != nullptr && shape.family->appearance;
    if (is_drawn && shape.kind == Value::Kind::Symmetric) return add(*shape.family, json);
    if (shape.items.empty()) return;
    if (json.is_array()) {
      are_indices |= is_drawn;
      for (const json::value& item : json.get_array()) gather(shape.items.back(), item);
    } else if (json.is_object()) {
      for (const auto& [key, item] : json.get_object()) {
        int64_t number = 0;
        if (is_drawn && shape.family->appearance->kind != Appearance::Kind::Number) {
          add(*shape.family, json::value(key));
        } else if (is_drawn && std::from_chars(key.begin(), key.end(), number).ec == std::errc()) {
          add(*shape.family, number);
        }
        size_t part = 0;
        while (shape.keys != nullptr && part + 1 < shape.items.size() && (*shape.keys)[part] != key) ++part;
        gather(shape.items[part], item);
      }
    }
  }

  void add(const Family& family, const json::value& json) {
    if (json.is_null()) return;
    const Appearance& look = *family.appearance;
    const bool fits = look.kind == Appearance::Kind::Number
                          ? json.is_int64() && json.get_int64() >= look.low && json.get_int64() <= look.high
                          : json.is_string();
    are_indices |= !fits;
    if (fits)
      add_once(family,
               json.is_string() ? Value::string(std::string(json.get_string())) : Value::integer(json.get_int64()));
  }

  /// Drawn values make up the numbers.
  void put_into(DrawnValues& drawn) {
    for (auto& [family, values] : values_) {
      for (const Value& value : drawn.of(*family)) add_once(*family, value);
      drawn.replace(*family, values);
    }
  }

  /// Whether they are indices after all, as in a trace of `check`.
  bool are_indices = false;

 private:
  void add_once(const Family& family, Value value) {
    std::vector<Value>& values = values_[&family];
    if (values.size() < family.size && std::ranges::count(values, value) == 0) values.push_back(std::move(value));
  }

  std::map<const Family*, std::vector<Value>> values_;
};

class Reader {
 public:
  Reader(std::string path, const System& system) : path_(std::move(path)), outline_(system.outline()), model_(system) {
    for (const ActionOutline& action : outline_.actions)
      actions_[{outline_.is_start(action), action.name}].push_back(&action);
  }

  void gather_values(const Steps& trace, NamedValues& named) const {
    for (size_t position = 0; position < trace.size(); ++position) {
      for (const ActionOutline* action : actions_for(*trace[position], position)) {
        for (const Parameter& parameter : action->parameters) {
          const json::value* given = argument(*trace[position], parameter);
          if (given != nullptr && parameter.size > 0) named.gather(parameter.value(parameter.size - 1), *given);
        }
      }
    }
  }

  Moves read(const Steps& trace, const std::string& label, Ranks& ranks) {
    Moves run;
    for (const json::value* step : trace) {
      try {
        run.push_back(field(*step, "op") != nullptr && !run.empty() ? read_op(*step)
                                                                    : read_step(*step, run.size(), ranks));
      } catch (const InputError& error) {
        throw InputError(Location{path_}, fmt::format("{}step {}: {}", label, run.size(), error.what()));
      }
      if (model_.apply(run.back()) == drive::Outcome::Fault) break;
    }
    return run;
  }

 private:
  static const json::value* argument(const json::value& step, const Parameter& parameter) {
    for (const char* key : {"args", "observed"}) {
      const json::value* arguments = field(step, key);
      if (arguments != nullptr && field(*arguments, parameter.name) != nullptr)
        return field(*arguments, parameter.name);
    }
    return nullptr;
  }

  /// Some models give several actions one name.
  std::vector<const ActionOutline*> actions_for(const json::value& step, size_t position) const {
    const std::string name = text_field(step, position == 0 ? "name" : "action");
    if (const auto found = actions_.find({position == 0, name}); found != actions_.end()) return found->second;
    std::vector<const ActionOutline*> starts;
    for (const ActionOutline& action : outline_.actions) {
      if (position == 0 && name.empty() && outline_.is_start(action)) starts.push_back(&action);
    }
    return starts;
  }

  Move read_op(const json::value& step) const {
    using enum Move::Kind;
    for (const Move::Kind kind : {Reopen, Undo, Redo, Close}) {
      if (to_string(kind) != text_field(step, "op")) continue;
      if ((kind == Undo && !model_.can_undo()) || (kind == Redo && !model_.can_redo()))
        throw InputError(fmt::format("there is nothing to {}", to_string(kind)));
      return {kind};
    }
    throw InputError(fmt::format("unknown op {}", serialize(*field(step, "op"))));
  }

  Move read_step(const json::value& step, size_t position, Ranks& ranks) {
    const json::value* refused = field(step, "refused");
    const bool may_be_disabled = position > 0 && refused != nullptr && *refused == true;
    const std::vector<const ActionOutline*> actions = actions_for(step, position);
    std::string problem = fmt::format("the model has no {} '{}'", position == 0 ? "start" : "action",
                                      text_field(step, position == 0 ? "name" : "action"));
    for (const ActionOutline* action : actions) {
      const std::optional<StepId> found = find_step(*action, step, ranks, problem);
      if (!found) continue;
      if (may_be_disabled || model_.probe(*found) != drive::Outcome::Disabled)
        return {position == 0 ? Move::Kind::Start : Move::Kind::Step, *found};
      problem = fmt::format("the model does not enable {} here", outline_.show(*found));
    }
    throw InputError(problem);
  }

  static std::optional<StepId> find_step(const ActionOutline& action, const json::value& step, Ranks& ranks,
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
  const Outline& outline_;
  drive::Tracker model_;
  /// By whether they are starts, and their name.
  std::map<std::pair<bool, std::string>, std::vector<const ActionOutline*>> actions_;
};

}  // namespace

std::vector<Moves> read_saved_runs(const std::string& path, const System& system, DrawnValues& drawn,
                                   std::span<const Family* const> families) {
  const json::value file = parse_file(path);
  std::vector<Steps> traces;
  find_traces(file, traces);
  if (traces.empty()) {
    throw InputError(Location{path}, "there is no trace in this file",
                     "give a trace, or a JSON report of check, walk or test that has one");
  }
  Reader reader(path, system);
  NamedValues named;
  // Only walks and tests have a seed, and drawn values.
  named.are_indices = field(file, "start") == nullptr && field(file, "seed") == nullptr;
  for (const Family* family : families) {
    const json::value* all = field(file, "values");
    const json::value* own = all != nullptr ? field(*all, family->name) : nullptr;
    if (own == nullptr || !own->is_array()) continue;
    for (const json::value& value : own->get_array()) named.add(*family, value);
  }
  for (size_t i = 0; i < traces.size() && !families.empty(); ++i) reader.gather_values(traces[i], named);
  if (!named.are_indices) named.put_into(drawn);

  Ranks ranks(named.are_indices ? nullptr : &drawn);
  std::vector<Moves> runs;
  for (const Steps& trace : traces)
    runs.push_back(reader.read(trace, traces.size() > 1 ? fmt::format("trace {}, ", runs.size() + 1) : "", ranks));
  return runs;
}

}  // namespace vervet::adapter
