#include "testing/conformance/conformance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include "ir/generated_types.hpp"
#include "reduction/symmetry/audit.hpp"
#include "search/store/state_interner.hpp"
#include "support/platform/line_reader.hpp"
#include "support/text.hpp"
#include "testing/conformance/hidden_steps.hpp"
#include "testing/conformance/line_matcher.hpp"
#include "testing/conformance/log_ids.hpp"
#include "testing/conformance/new_ids.hpp"

namespace vervet::testing {
namespace {

constexpr size_t most_words_counted = size_t{1} << 20;
constexpr size_t most_states_shown = 5;
constexpr size_t longest_quoted_value = 120;

struct LogRun {
  /// It is null until the run has begun.
  SharedSet set;
  LogIds ids;
  /// Whether the model can no longer follow the run, so that its lines are skipped until the next reset.
  bool is_lost = false;
};

/// Why it may matter which member a value of a log stands for.
std::optional<std::string> why_ids_differ(const ir::Model& model, std::span<const ir::Type* const> types,
                                          const Budget& budget) {
  if (types.empty()) return std::nullopt;
  std::vector<const ir::Node*> roots;
  for (const std::vector<ir::Action>* actions : {&model.starts, &model.actions}) {
    for (const ir::Action& action : *actions) {
      roots.insert(roots.end(), {action.guard, action.effect->body});
      for (const ir::Function* hook : action.hooks) roots.push_back(hook->body);
    }
  }
  const std::vector<symmetry::SymmetryBreak> breaks = symmetry::audit(ir::ReachableCode(roots), types, budget);
  if (breaks.empty()) return std::nullopt;
  return fmt::format("{} may tell the log's ids apart ({})", to_string(breaks[0].span.location()), breaks[0].reason);
}

class LogChecker {
 public:
  LogChecker(const codegen::CompiledModel& system, const ConformanceOptions& options, Budget& budget,
             Conformance& result)
      : system_(system),
        signature_(system.signature()),
        options_(options),
        result_(result),
        names_(system),
        matcher_(system, names_, hidden_steps(system), budget.stop_flag()),
        budget_(budget),
        id_types_(ir::as_types(system.model())),
        nothing_(std::make_shared<KnownSet>(KnownSet{{std::vector<Word>(signature_.words())}, UINT64_MAX})),
        starts_(starts()),
        uses_(system, starts_),
        new_ids_(system, starts_, uses_),
        states_(signature_.state_bits, budget.memory()),
        transitions_((signature_.words() * 64) + 32, budget.memory()) {}

  /// Throws InputError without a place.
  void read(std::string_view text, boost::json::object& json) {
    const LogLine line(json);
    const boost::json::value* by = options_.by ? json.if_contains(*options_.by) : nullptr;
    if (options_.by && by == nullptr)
      throw InputError(fmt::format("this line has no \"{}\"", *options_.by), "with --by, each line must name its run");
    if (by != nullptr) name_run(*by);
    LogRun& run = by != nullptr ? runs_[run_name_] : only_run_;
    if (line.kind == LogLine::Kind::Reset) run = {};
    if (line.kind == LogLine::Kind::Step) ++result_.steps;
    if (run.set == nullptr) {
      ++result_.runs;
      run.set = nothing_;
      if (line.kind != LogLine::Kind::Reset) {
        boost::json::object reset{{"op", "reset"}};
        advance(run, LogLine(reset), text);
      }
    }
    if (!run.is_lost && !result_.failure) advance(run, line, text);
    if (line.kind != LogLine::Kind::Close) return;
    run = {};
    runs_.erase(run_name_);
  }

  void count_coverage() {
    result_.states = states_.size();
    result_.transitions = transitions_.size();
    for (const ActionInfo& action : signature_.actions) {
      if (signature_.is_start(action)) continue;
      ++result_.actions;
      if (!ran_.contains(action.name)) result_.never_ran.push_back(action.name);
    }
  }

 private:
  void name_run(const boost::json::value& by) {
    run_name_.assign(1, static_cast<char>(by.kind()));
    if (by.is_string()) {
      run_name_ += std::string_view(by.get_string());
    } else {
      run_name_ += by.is_int64() ? std::to_string(by.get_int64()) : serialize(by);
    }
  }

  void advance(LogRun& run, const LogLine& line, std::string_view text) {
    try {
      if (!id_types_.empty()) translate_ids(run, line);
    } catch (const TooManyIds& full) {
      return give_up(run, fmt::format("more than {} of {} may be in use; give the type more members",
                                      counted(full.symmetric_type->size, "value"), full.symmetric_type->name));
    }
    if (!cache_.follow(run.set, line)) match_line(run, line, text);
    if (!id_types_.empty()) run.ids.note_states({result_.lines, run.set, uses_});
  }

  void match_line(LogRun& run, const LogLine& line, std::string_view text) {
    const LineMatcher::Match& match = matcher_.match(run.set->states, line);
    if (match.is_too_large) {
      return give_up(run, fmt::format("more than {} states are possible; log more of the arguments or the state",
                                      with_commas(StateSet::most_states)));
    }
    if (match.next.words.empty()) return fail(run, line, text, match);
    if (line.kind == LogLine::Kind::Step && !line.refused && !ran_.contains(line.name)) ran_.emplace(line.name);
    count(match.only_state, states_);
    count(match.only_transition, transitions_);
    cache_.add(run.set, match.next);
  }

  void translate_ids(LogRun& run, const LogLine& line) {
    const auto translate = [&](boost::json::value& json, const ir::Type& type) {
      run.ids.translate(json, type, {result_.lines, run.set, uses_});
    };
    // A refused id never comes into use, so it needs no member if the guard is false for any new id. It is then
    // given as an argument outside its type, which is forbidden too.
    const auto translate_argument = [&](size_t action, boost::json::key_value_pair& entry) {
      try {
        translate(entry.value(), names_.parameter_type(action, entry.key()));
      } catch (const TooManyIds&) {
        if (!line.refused) throw;
        const std::vector<Parameter>& parameters = signature_.actions[action].parameters;
        const auto parameter = std::ranges::find(parameters, std::string_view(entry.key()), &Parameter::name);
        const auto index = static_cast<size_t>(parameter - parameters.begin());
        if (!parameter->observed && !new_ids_.is_forbidden(names_.code_of(action), index, run.set->states.words)) throw;
        entry.value() = "an id with no member";
      }
    };
    const bool has_action = line.kind == LogLine::Kind::Step || line.kind == LogLine::Kind::Reset;
    if (has_action && !names_.actions(line).empty()) {
      const size_t action = names_.actions(line)[0];
      for (boost::json::object* arguments : {line.args, line.observed}) {
        if (arguments == nullptr || signature_.actions[action].traits.duration > 0) continue;
        for (auto& entry : *arguments) translate_argument(action, entry);
      }
      const ir::Type* result = names_.code_of(action).effect->result;
      if (line.returns != nullptr && result != nullptr && !line.refused) translate(*line.returns, *result);
    }
    if (line.state == nullptr) return;
    for (auto& entry : *line.state) translate(entry.value(), *names_.field(entry.key()).type);
  }

  /// The initial states, where ids need them.
  std::vector<Word> starts() const {
    if (id_types_.empty()) return {};
    boost::json::object reset{{"op", "reset"}};
    return LineMatcher(system_, names_, {}, budget_.stop_flag()).match(nothing_->states, LogLine(reset)).next.words;
  }

  void count(const std::vector<Word>& words, StateInterner& seen) {
    if (words.empty()) return;
    if (seen.size() * std::max<size_t>(words.size(), 4) < most_words_counted) {
      seen.intern(words.data());
    } else if (!result_.counts_are_partial) {
      result_.counts_are_partial = !seen.find(words.data());
    }
  }

  /// The other runs are still checked.
  void give_up(LogRun& run, const std::string& why) {
    run.is_lost = true;
    if (!result_.incomplete) result_.incomplete = fmt::format("at line {}, {}", result_.lines, why);
  }

  void fail(LogRun& run, const LogLine& line, std::string_view text, const LineMatcher::Match& match) {
    std::deque<std::vector<std::string>> keys;
    const auto restored = [&](Value value) {
      run.ids.restore(value, keys);
      return value;
    };
    LineMatcher::Objection objection = match.objection.value_or(LineMatcher::Objection{});
    objection.expected = restored(std::move(objection.expected));
    const std::string message = describe(objection, line);
    if (match.next.is_open)
      return give_up(run, "the run may have passed an assumption of the model, or a hidden step that is an error");
    if (const std::optional<std::string> why = why_ids_differ(system_.model(), id_types_, budget_))
      return give_up(run, fmt::format("{}; but {}", message, *why));
    if (run.ids.has_guessed())
      return give_up(
          run, message + "; but the log does not show which step made each id, so log those steps with their ids");
    LogFailure& failure = result_.failure.emplace(LogFailure{result_.lines, std::string(text), message});
    if (run.set == nothing_) return;
    const std::vector<Word>& states = run.set->states.words;
    failure.state_count = states.size() / signature_.words();
    for (size_t i = 0; i < std::min<size_t>(failure.state_count, most_states_shown); ++i)
      failure.states.push_back(join(list_fields(restored(system_.show_state(&states[i * signature_.words()])))));
  }

  std::string describe(const LineMatcher::Objection& objection, const LogLine& line) const {
    using enum LineMatcher::Objection::Kind;
    const std::string& name = signature_.actions[objection.action].name;
    const std::string expected = shorten(to_string(objection.expected), longest_quoted_value);
    switch (objection.kind) {
      case Argument: return fmt::format("the argument '{}' of {} is not of its type", objection.text, name);
      case Enabled: return fmt::format("the log has {} as refused, and the model enables it", name);
      case Returns:
        return fmt::format("{} returns another value than in the model, where it returns {}", name, expected);
      case Variable:
        return fmt::format("{} has another value than in the model, where it is {}", objection.text, expected);
      case Error: return "the model has an error at " + objection.text;
      case Disabled: break;
    }
    if (line.kind == LogLine::Kind::Reset) return "the model has no such start";
    if (signature_.actions[objection.action].traits.duration > 0)
      return "the model does not let so much time pass, because an action is urgent";
    const ir::Node& guard = *names_.code_of(objection.action).guard;
    if (guard.is_literal() || guard.span.text().empty()) return fmt::format("the model does not enable {} here", name);
    return fmt::format("the model does not enable {} here: its guard at {} is '{}'", name,
                       to_string(guard.span.location()), guard.span.quote());
  }

  const codegen::CompiledModel& system_;
  const ModelSignature& signature_;
  const ConformanceOptions& options_;
  Conformance& result_;
  LogNames names_;
  LineMatcher matcher_;
  Budget& budget_;
  std::vector<const ir::Type*> id_types_;
  /// The set before a start, which has the state of all zeros.
  SharedSet nothing_;
  std::vector<Word> starts_;
  MemberUses uses_;
  NewIds new_ids_;
  TransitionCache cache_;

  LogRun only_run_;
  boost::unordered_flat_map<std::string, LogRun> runs_;
  std::string run_name_;

  StateInterner states_;
  /// Each is a state, and then a word for the step.
  StateInterner transitions_;
  std::set<std::string, std::less<>> ran_;
};

void read_lines(LogChecker& checker, const std::string& path, Conformance& result, const Budget& budget) {
  LineReader reader(path, budget.stop_flag());
  boost::json::parse_options options;
  options.max_depth = process::deepest_json;
  boost::json::parser parser({}, options);
  std::array<unsigned char, 16384> arena{};
  std::string_view text;
  try {
    while (!result.failure) {
      ++result.lines;
      if (!reader.next(text)) break;
      if (result.lines == 1) text = without_byte_order_mark(text);
      if (text.find_first_not_of(" \t\r") == std::string_view::npos) continue;
      boost::json::monotonic_resource storage(arena.data(), arena.size());
      parser.reset(&storage);
      boost::json::error_code error;
      parser.write(text, error);
      if (error) {
        parser.reset();
        throw InputError("this line is not JSON: " + error.message(), "a log has one JSON object on each line");
      }
      boost::json::value json = parser.release();
      if (!json.is_object()) throw InputError("this line is not a JSON object", "a log has one on each line");
      checker.read(text, json.get_object());
    }
  } catch (const InputError& error) {
    const auto line = static_cast<uint32_t>(std::min<uint64_t>(result.lines, UINT32_MAX));
    throw InputError(Location{path == "-" ? "standard input" : path, line, 1}, error.what(),
                     error.diagnostics()[0].hint);
  }
}

}  // namespace

Conformance check_log(const codegen::CompiledModel& system, const ConformanceOptions& options, Budget& budget) {
  Conformance result;
  LogChecker checker(system, options, budget, result);
  if (auto limit = budget.attempt([&] { read_lines(checker, options.path, result, budget); }))
    result.incomplete = std::move(limit);
  // The count is ahead by the line that was to be read next.
  if (!result.failure && result.lines > 0) --result.lines;
  checker.count_coverage();
  result.seconds = budget.seconds();
  return result;
}

}  // namespace vervet::testing
