#include "testing/process/trace_decoder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "support/text.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;

/// What stands under a misspelt key would never be held against the model.
void check_form(const json::value& step) {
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

[[noreturn]] void reject(const std::string& difference) {
  throw InputError(
      difference,
      "use the model and the -D values that made the trace, or keep only \"action\" and \"args\" of each step");
}

bool is_refused(const json::value& step) {
  const json::value* refused = field(step, "refused");
  return refused != nullptr && *refused == true;
}

bool is_start(const SavedSteps& trace, const json::value* step) {
  return step == trace[0] || text_field(*step, "op") == to_string(Request::Kind::Start);
}

const json::value* argument(const json::value& step, const Parameter& parameter) {
  for (const char* key : {"args", "observed"}) {
    const json::value* arguments = field(step, key);
    if (arguments != nullptr && field(*arguments, parameter.name) != nullptr) return field(*arguments, parameter.name);
  }
  return nullptr;
}

void add_scalars(const json::value& value, size_t position, std::map<std::string, size_t>& positions) {
  if (const std::optional<Value> id = id_in(value)) positions[key_of(*id)] = position;
  if (const json::array* items = value.if_array()) {
    for (const json::value& item : *items) add_scalars(item, position, positions);
  } else if (const json::object* fields = value.if_object()) {
    for (const auto& entry : *fields) add_scalars(entry.value(), position, positions);
  }
}

}  // namespace

const json::value* field(const json::value& object, std::string_view key) {
  return object.is_object() ? object.get_object().if_contains(key) : nullptr;
}

std::string text_field(const json::value& object, std::string_view key) {
  const json::value* text = field(object, key);
  return text != nullptr && text->is_string() ? std::string(text->get_string()) : "";
}

std::optional<int64_t> wait_in(const json::value& step) {
  const json::value* arguments = text_field(step, "action") == "elapse" ? field(step, "args") : nullptr;
  const json::value* time = arguments != nullptr ? field(*arguments, "n") : nullptr;
  return time != nullptr && time->is_int64() && time->get_int64() > 0 ? std::optional(time->get_int64()) : std::nullopt;
}

TraceDecoder::TraceDecoder(std::string path, const System& system, std::span<const Observable> observables,
                           const Budget& budget)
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

void TraceDecoder::gather_values(const SavedSteps& trace, SavedValues& named) const {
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

bool TraceDecoder::knows(const SavedSteps& trace) const {
  if (trace.empty()) return true;
  const json::value* state = field(*trace[0], "state");
  const auto is_shared = [&](const std::string& name) { return state != nullptr && field(*state, name) != nullptr; };
  return std::ranges::any_of(variables_, is_shared) && std::ranges::none_of(trace, [&](const json::value* step) {
           return actions_for(*step, is_start(trace, step)).empty();
         });
}

void TraceDecoder::expect(const ConcreteValues* concrete, Checking checking) {
  concrete_ = concrete;
  arguments_ = ArgumentIndex(concrete);
  checking_ = checking;
  if (concrete != nullptr && signature_.has_opaque_types) ids_.emplace(system_);
}

Requests TraceDecoder::read(const SavedSteps& trace, const std::string& label) {
  if (ids_) find_last_uses(trace);
  Requests run;
  Outcome outcome = Outcome::Taken;
  for (size_t position = 0; position < trace.size() && outcome != Outcome::Fault; ++position) {
    budget_.throw_if_stopped();
    const json::value& step = *trace[position];
    position_ = position;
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
      if (checking_ != Checking::Nothing && outcome != Outcome::Fault) check_outcome(model_, step, run.back(), outcome);
    } catch (const InputError& error) {
      throw InputError(Location{path_}, fmt::format("{}step {}: {}", label, position, error.what()),
                       error.diagnostics()[0].hint);
    }
  }
  return run;
}

void TraceDecoder::check_outcome(const Oracle& model, const json::value& step, Request request, Outcome outcome) {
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
    check_value(variables_[i], std::move(state.items[i]), *value, ids_ ? ids_->start().items[i] : Value());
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

Value TraceDecoder::value_of(Def& def, const Oracle& model) const {
  if (!def.projection) def.projection = def.observable->projection();
  std::vector<Word> image(def.projection->words());
  if (const auto fault = def.projection->project(model.state().data(), image.data(), &budget_.stop_flag())) {
    budget_.throw_if_stopped();
    reject(fmt::format("{} has a value in the trace, and is an error in the model: {}", def.observable->name,
                       fault->message));
  }
  return def.projection->show(image.data()).items[0];
}

void TraceDecoder::check_value(const std::string& name, Value value, const json::value& saved, Value start) const {
  if (concrete_ != nullptr) concrete_->rewrite(value);
  IdTable table;
  if (ids_) {
    table = ids_->table();
    concrete_->rewrite(start);
    if (match_and_bind({{&value, &saved, &start}}, table)) return;
    table.rewrite(value);
  } else if (matches(value, saved)) {
    return;
  }
  reject(fmt::format("{} is {} in the trace, and {} in the model", name, shorten(to_string_like(saved, value), 80),
                     shorten(to_string(value), 80)));
}

std::vector<const ActionInfo*> TraceDecoder::actions_for(const json::value& step, bool starts) const {
  const std::string name = text_field(step, starts ? "name" : "action");
  if (const auto found = actions_.find({starts, name}); found != actions_.end()) return found->second;
  std::vector<const ActionInfo*> all_starts;
  for (const ActionInfo& action : signature_.actions) {
    if (starts && name.empty() && signature_.is_start(action)) all_starts.push_back(&action);
  }
  return all_starts;
}

Request TraceDecoder::read_op(const json::value& step) const {
  using enum Request::Kind;
  for (const Request::Kind kind : {Reopen, Undo, Redo, Close, Observe}) {
    if (to_string(kind) != text_field(step, "op")) continue;
    if ((kind == Undo && !model_.can_undo()) || (kind == Redo && !model_.can_redo()))
      throw InputError(fmt::format("there is nothing to {}", to_string(kind)));
    return {kind};
  }
  throw InputError(fmt::format("unknown op {}", serialize(*field(step, "op"))));
}

Outcome TraceDecoder::read_wait(const json::value& step, Requests& run) {
  constexpr int64_t most_steps = 10'000'000;
  const Request request{Request::Kind::Step, signature_.elapse()};
  const int64_t unit = signature_.action_of(request.step).traits.duration;
  const int64_t time = wait_in(step).value_or(0);
  if (time == 0 || time % unit != 0 || time / unit > most_steps) {
    throw InputError(fmt::format("elapse needs the argument 'n', a multiple of {} from {} to {} times that", unit, unit,
                                 with_commas(most_steps)));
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

Request TraceDecoder::read_step(const json::value& step, bool starts) {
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

std::optional<StepId> TraceDecoder::find_step(const ActionInfo& action, const json::value& step, std::string& problem) {
  const auto is_open = [&](const Parameter& parameter) {
    return parameter.is_slot || (ids_ && may_have_ids(signature_, parameter));
  };
  std::vector<uint32_t> found;
  for (const Parameter& parameter : action.parameters) {
    const json::value* given = argument(step, parameter);
    std::optional<uint32_t> rank;
    if (given != nullptr) rank = is_open(parameter) ? 0 : arguments_.find(parameter, *given);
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
  const auto may_differ = [&](size_t i) { return is_open(action.parameters[i]); };
  const auto is_given = [&](size_t i, const Value& member) {
    return ids_ || is_saved_as(member, *argument(step, action.parameters[i]));
  };
  const std::vector<StepId> named =
      steps_like(system_, model_.state().data(), step_with(action, found), may_differ, is_given);
  if (ids_) {
    problem = fmt::format("no step of {} has these arguments and choices here", action.name);
    return find_step_by_ids(named, step);
  }
  if (!named.empty()) return action.outcomes > 1 ? find_outcome(action, named[0], step, problem) : named[0];
  problem = fmt::format("an argument of {} is not a member of its collection here", action.name);
  return std::nullopt;
}

std::optional<StepId> TraceDecoder::find_outcome(const ActionInfo& action, StepId first, const json::value& step,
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

bool TraceDecoder::has_choices(StepId step, const json::value& saved) const {
  const auto is_alike = [&](const std::pair<std::string, Value>& choice, const json::value& entry) {
    return field(entry, choice.first) != nullptr && is_saved_as(choice.second, *field(entry, choice.first));
  };
  return saved.is_array() &&
         std::ranges::equal(system_.choices(model_.state().data(), step), saved.get_array(), is_alike);
}

bool TraceDecoder::fits(StepId outcome, const json::value& step) {
  Oracle trial(system_, &budget_.stop_flag());
  trial.jump_to(model_.state().data());
  const Request request{Request::Kind::Step, outcome};
  if (trial.apply(request) == Outcome::Fault) return field(step, "error") != nullptr;
  return ErrorLog().attempt([&] { check_outcome(trial, step, request, Outcome::Taken); });
}

bool TraceDecoder::is_saved_as(Value value, const json::value& saved) const {
  if (concrete_ != nullptr) concrete_->rewrite(value);
  return matches(value, saved);
}

void TraceDecoder::find_last_uses(const SavedSteps& trace) {
  last_uses_.clear();
  for (size_t position = 1; position < trace.size(); ++position) {
    for (const ActionInfo* action : actions_for(*trace[position], false)) {
      for (const Parameter& parameter : action->parameters) {
        const json::value* given = argument(*trace[position], parameter);
        if (given != nullptr && !parameter.observed && may_have_ids(signature_, parameter))
          add_scalars(*given, position, last_uses_);
      }
    }
  }
}

std::optional<StepId> TraceDecoder::find_step_by_ids(std::span<const StepId> lists, const json::value& step) {
  std::vector<StepId> enabled;
  std::vector<StepId> disabled;
  for (const StepId first : lists) {
    const size_t before = enabled.size();
    model_.list_enabled(outcomes_of(signature_, first), enabled);
    if (enabled.size() == before) disabled.push_back(model_.first_outcome(first, Outcome::Cut).value_or(first));
  }
  std::vector<StepId> candidates = std::move(enabled);
  candidates.insert(is_refused(step) ? candidates.begin() : candidates.end(), disabled.begin(), disabled.end());
  // A step that fits only in its arguments is there for the error that names the difference.
  for (const bool checks_outcome : {checking_ != Checking::Nothing, false}) {
    for (const bool spares : {true, false}) {
      for (const StepId candidate : candidates) {
        budget_.throw_if_stopped();
        if (bind_step(candidate, step, checks_outcome, spares)) return candidate;
      }
    }
  }
  return std::nullopt;
}

bool TraceDecoder::bind_step(StepId candidate, const json::value& step, bool checks_outcome, bool spares) {
  const ActionInfo& action = signature_.action_of(candidate);
  const Word* source = model_.state().data();
  Oracle trial(system_, &budget_.stop_flag());
  trial.jump_to(source);
  const bool is_taken = trial.apply({.step = candidate}) == Outcome::Taken;
  if (signature_.is_start(action)) ids_->begin_run(trial.state());
  const Expectation expected{trial.state().data(), is_taken && action.has_result ? trial.result() : nullptr, candidate,
                             is_taken ? source : nullptr};
  ShownStep shown = show_step(system_, source, candidate);
  if (is_taken && !signature_.is_start(action)) shown.choices = system_.choices(source, candidate);
  if (expected.result != nullptr) shown.result = system_.show_result(candidate, expected.result);
  shown.state = system_.show_state(expected.state);
  concrete_->rewrite(shown);
  Value start = ids_->start();
  concrete_->rewrite(start);

  std::vector<Comparison> comparisons;
  for (size_t i = 0; i < action.parameters.size(); ++i) {
    if (is_taken || !action.parameters[i].observed)
      comparisons.push_back({&shown.arguments[i].second, argument(step, action.parameters[i])});
  }
  if (const json::value* saved = field(step, "choices"); saved != nullptr && is_taken) {
    if (!saved->is_array() || saved->get_array().size() != shown.choices.size()) return false;
    for (size_t i = 0; i < shown.choices.size(); ++i)
      comparisons.push_back({&shown.choices[i].second, field(saved->get_array()[i], shown.choices[i].first)});
  }
  if (std::ranges::count(comparisons, nullptr, &Comparison::actual) > 0) return false;
  if (checks_outcome && shown.result) comparisons.push_back({&*shown.result, field(step, "returns")});
  const json::value* state = checks_outcome ? field(step, "state") : nullptr;
  for (size_t i = 0; state != nullptr && i < variables_.size(); ++i)
    comparisons.push_back({&shown.state->items[i], field(*state, variables_[i]), &start.items[i]});
  std::erase_if(comparisons, [](const Comparison& comparison) { return comparison.actual == nullptr; });

  IdTable table = ids_->table_for(expected);
  for (const Member member : table.members_that_are(IdTable::Use::Finished)) {
    const auto last = last_uses_.find(table.key_for(member));
    if (last != last_uses_.end() && (spares ? last->second >= position_ : last->second == position_))
      table.set_use(member, IdTable::Use::Live);
  }
  if (!match_and_bind(std::move(comparisons), table)) return false;
  ids_->adopt(std::move(table), expected);
  ids_->finish_unused({&expected.state, 1});
  ids_->forget_history();
  return true;
}

}  // namespace vervet::testing::process
