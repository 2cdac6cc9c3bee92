#include "testing/process/process_under_test.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cstring>
#include <limits>

#include "support/budget.hpp"
#include "support/text.hpp"
#include "system/json.hpp"
#include "testing/oracle.hpp"
#include "testing/value_shrinker.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;
using Cause = Mismatch::Cause;

constexpr size_t most_requests_kept = 65536;
constexpr size_t most_ahead = 1024;
/// Requests go ahead only to a program that has shown itself quick. A slow one gains nothing, and may be a real
/// device, which should not go on past a failure.
constexpr int quick_replies_needed = 100;
constexpr double quick_reply = 0.001;
constexpr double slow_reply = 0.1;
// These are seconds.
constexpr double time_to_start = 2;
constexpr double least_time_to_close = 2;
constexpr double least_patience = 0.25;
/// Replies are awaited this long after the time limit, so that under the default step timeout a hang is still a
/// failure.
constexpr double most_time_overdue = 10 + time_to_start;

std::string quote(std::string_view text) { return "'" + printable(shorten(text.substr(0, 1000), 100)) + "'"; }

/// A misspelt key, such as "eror", would hide what the program meant to say.
void reject_unknown_keys(const json::object& reply) {
  static const std::vector<std::string> keys{"state", "returns", "observed", "refused", "supports", "error"};
  for (const auto& entry : reply) {
    if (std::ranges::find(keys, std::string_view(entry.key())) != keys.end()) continue;
    const std::string guess = suggest(entry.key(), keys);
    reject_reply(fmt::format("the reply has the unknown key {}; {}", quote(entry.key()),
                             guess.empty() ? "a reply may have " + in_words(keys) : guess),
                 reply);
  }
}

json::parse_options parse_options() {
  json::parse_options options;
  options.max_depth = deepest_json;
  return options;
}

std::unique_ptr<LineChannel> start_adapter(const ProcessOptions& options, const std::atomic<bool>* interrupt) {
  if (options.make_adapter) return options.make_adapter();
  return std::make_unique<ChildProcess>(options.command, interrupt);
}

}  // namespace

ProcessUnderTest::ProcessUnderTest(const System& system, ConcreteValues& concrete, ProcessOptions options,
                                   const Budget& budget)
    : system_(system),
      signature_(system.signature()),
      concrete_(concrete),
      options_(std::move(options)),
      budget_(budget),
      comparer_(system, options_.observables, concrete, budget.grace_flag()),
      arguments_(&concrete),
      interrupt_(budget.limits().interrupt),
      child_(start_adapter(options_, interrupt_)),
      lines_(std::min<size_t>(signature_.steps.end, most_requests_kept)),
      parser_({}, parse_options()) {
  advance_clocks = options_.advance_clocks;
}

ProcessUnderTest::~ProcessUnderTest() { stop(); }

size_t ProcessUnderTest::window() const {
  return quick_replies_ >= quick_replies_needed && !options_.lockstep ? most_ahead : 1;
}

void ProcessUnderTest::send(Request request, const Word* state) {
  if (!child_) child_ = start_adapter(options_, interrupt_);
  if (request.kind == Request::Kind::Close) return;
  ++unanswered_;
  if (!request.has_step() || number_of(request.step) >= lines_.size()) return child_->send(line_for(request, state));
  std::string& line = lines_[number_of(request.step)];
  if (line.empty() && (signature_.has_opaque_types || signature_.action_of(request.step).has_slots()))
    return child_->send(line_for(request, state));
  if (line.empty()) line = line_for(request, state);
  child_->send(line);
}

void ProcessUnderTest::send_wait(int64_t time) {
  ++unanswered_;
  child_->send(fmt::format(R"({{"op":"step","action":"elapse","args":{{"n":{}}}}}{})", time, '\n'));
}

std::string ProcessUnderTest::line_for(Request request, const Word* state) const {
  json::object line{{"op", to_string(request.kind)}};
  if (request.has_step()) {
    ShownStep step = show_step(system_, state, request.step);
    concrete_.rewrite(step);
    if (const InventedIds* ids = comparer_.ids()) ids->table().rewrite(step);
    if (request.kind == Request::Kind::Step) line["action"] = step.action;
    if (request.kind == Request::Kind::Start && step.action != "start") line["name"] = step.action;
    json::object arguments;
    const auto& parameters = signature_.action_of(request.step).parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (!parameters[i].observed) arguments[parameters[i].name] = to_json(step.arguments[i].second);
    }
    line["args"] = std::move(arguments);
  }
  if (request.kind == Request::Kind::Start && !concrete_.types().empty()) line["values"] = values_to_json(concrete_);
  return serialize(line) + '\n';
}

Reply ProcessUnderTest::perform(Request request) {
  is_in_step_ = false;
  if (request.kind == Request::Kind::Close) {
    close();
    return {};
  }
  const std::string_view line = await_line();
  if (impatient_) note_reset(request, line);
  const json::object& reply = parse(line);
  if (unanswered_ == 0) reject_extra_output();
  if (const json::value* error = reply.if_contains("error"); error != nullptr && !error->is_null()) {
    is_in_step_ = true;
    throw TestFailure(
        {.cause = Cause::Error,
         .message = "the program replied with an error: " +
                    shorten(error->is_string() ? std::string(error->get_string()) : serialize(*error), 1000),
         .actual = json::object(reply, {})});
  }
  const json::value* state = reply.if_contains("state");
  if (state == nullptr || !state->is_object())
    reject_reply("the program printed a reply with no \"state\" object: " + quote(serialize(reply)), reply);
  reject_unknown_keys(reply);
  Reply result{request.step};
  if (const json::value* refused = reply.if_contains("refused"); refused != nullptr && !refused->is_null()) {
    if (!refused->is_bool()) reject_reply("\"refused\" in a reply must be true or false", reply);
    result.refused = refused->get_bool();
  }
  if (request.kind == Request::Kind::Start) read_capabilities(reply);
  if (request.has_step() && testing::has_observed(signature_.action_of(request.step))) read_choices(reply, result);
  is_in_step_ = true;
  return result;
}

double ProcessUnderTest::patience() const {
  if (!impatient_) return options_.step_timeout;
  return std::min(options_.step_timeout, std::max({least_patience, 10 * slowest_, 10 * longest_delay}));
}

double ProcessUnderTest::seconds_left() const {
  const double limit = budget_.limits().timeout_seconds.value_or(std::numeric_limits<double>::infinity());
  return is_overdue_ ? 0 : limit + most_time_overdue - budget_.seconds();
}

std::string_view ProcessUnderTest::await_line() {
  std::string_view line;
  double waited = 0;
  const double allowed = patience() + (replies_ == 0 ? time_to_start : 0);
  const double left = seconds_left();
  const ChildProcess::Output output =
      left > 0 ? child_->read_line(std::min(allowed, left), line, waited) : ChildProcess::Output::Silence;
  is_overdue_ = output == ChildProcess::Output::Silence && left < allowed;
  if (is_overdue_) throw Stopped();
  const std::string_view partial = child_->unread();
  if (output == ChildProcess::Output::Flood) {
    throw TestFailure(Cause::BadReply,
                      fmt::format("the program flooded its output: more than {} MiB with no end of line, from {}",
                                  longest_line >> 20, quote(partial)));
  }
  const std::string unfinished = output == ChildProcess::Output::Line || partial.empty()
                                     ? ""
                                     : fmt::format("; it printed {} with no end of line", quote(partial));
  if (output == ChildProcess::Output::Silence) {
    throw TestFailure(Cause::Hang, fmt::format("the program hangs: no reply within the step timeout of {} s{}{}",
                                               options_.step_timeout, unfinished,
                                               replies_ == 0 && partial.empty() ? "; does it flush its output?" : ""));
  }
  if (output == ChildProcess::Output::End) {
    const auto ending = child_->finish(time_to_leave * 5);
    throw TestFailure(Cause::Crash, fmt::format("the program {} before it replied{}",
                                                ending ? ending->describe() : "closed its output", unfinished));
  }
  ++replies_;
  --unanswered_;
  slowest_ = std::max(slowest_, waited);
  quick_replies_ = waited > slow_reply
                       ? 0
                       : std::clamp(quick_replies_ + (waited < quick_reply ? 1 : -1), 0, 2 * quick_replies_needed);
  return line;
}

const json::object& ProcessUnderTest::parse(std::string_view line) {
  reply_.reset();
  parser_.reset();
  parser_.reset(&storage_.emplace(arena_.data(), arena_.size()));
  if (replies_ == 1) line = without_byte_order_mark(line);
  json::error_code error;
  parser_.write(line, error);
  if (!error) reply_.emplace(parser_.release());
  if (error || !reply_->is_object()) {
    reject_reply(fmt::format("the program printed {}, which is not a reply: not a JSON object{}", quote(line),
                             line.starts_with('{') ? " on one line" : ". Other output belongs on standard error"),
                 {{"line", json_text(line.substr(0, 1000))}});
  }
  return reply_->get_object();
}

void ProcessUnderTest::read_capabilities(const json::object& reply) {
  capabilities_ = {.close = true};
  const json::value* supports = reply.if_contains("supports");
  if (supports == nullptr || supports->is_null()) return;
  if (!supports->is_array()) reject_reply("\"supports\" in a reply must be an array", reply);
  for (const json::value& name : supports->get_array()) {
    // A slip of the pen here would leave a whole kind of test out.
    if (name != "reopen" && name != "undo" && name != "redo" && name != "refusals")
      reject_reply(
          fmt::format(R"("supports" may list "reopen", "undo" and "refusals", not {})", quote(serialize(name))), reply);
    capabilities_.reopen |= name == "reopen";
    capabilities_.undo |= name == "undo";
    capabilities_.refusals |= name == "refusals";
  }
}

void ProcessUnderTest::read_choices(const json::object& reply, Reply& result) {
  const ActionInfo& action = signature_.action_of(result.step);
  std::vector<uint32_t> ranks = argument_ranks(action, result.step);
  const json::value* observed = reply.if_contains("observed");
  for (size_t i = 0; i < ranks.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    if (!parameter.observed) continue;
    const json::value* chosen =
        observed != nullptr && observed->is_object() ? observed->get_object().if_contains(parameter.name) : nullptr;
    if (chosen != nullptr && (parameter.is_slot || may_have_ids(signature_, parameter))) continue;
    const std::optional<uint32_t> rank = chosen != nullptr ? arguments_.find(parameter, *chosen) : std::nullopt;
    if (!rank) {
      bad_choice_ =
          chosen == nullptr
              ? fmt::format(R"(the reply to {} has no "{}" in "observed")", action.name, parameter.name)
              : fmt::format("the program chose {} for the observed parameter {} of {}, which is not of its type",
                            quote(serialize(*chosen)), parameter.name, action.name);
      result.bad_choice = bad_choice_;
      return;
    }
    ranks[i] = *rank;
  }
  result.step = step_with(action, ranks);
}

bool ProcessUnderTest::chose_members(const Word* state, StepId step) {
  const ActionInfo& action = signature_.action_of(step);
  // Where there are ids, the comparer holds the observed arguments against the model.
  if (!action.has_slots() || !has_observed(action) || signature_.has_opaque_types) return true;
  ShownStep shown = show_step(system_, state, step);
  concrete_.rewrite(shown);
  for (size_t i = 0; i < action.parameters.size(); ++i) {
    const auto& [name, value] = shown.arguments[i];
    if (action.parameters[i].observed && !matches(value, reply_->at("observed").at(name))) return false;
  }
  return true;
}

void ProcessUnderTest::close() {
  if (is_overdue_) throw Stopped();
  const auto ending = child_->finish(std::max(least_time_to_close, std::min(options_.step_timeout, seconds_left())));
  if (!ending && child_->interrupted()) throw Stopped();
  if (ending && ending->number != 0)
    throw TestFailure(Cause::Crash, fmt::format("the program {} when its input was closed", ending->describe()));
  reject_extra_output();
  lingered_ = !ending;
}

void ProcessUnderTest::note_reset(Request request, std::string_view reply) {
  if (request.kind == Request::Kind::Start) known_reset_ = {request, std::string(reply)};
  known_reset_.is_distinct = reply != known_reset_.reply;
}

void ProcessUnderTest::expect_silence(double seconds) {
  skip_replies();
  if (!child_ || !is_in_step_) return;
  // A line too many would come before the reply to one more reset, so where that reply is known there is no waiting.
  if (impatient_ && known_reset_.is_distinct && child_->unread().empty()) {
    child_->send(line_for(known_reset_.request, nullptr));
    std::string_view line;
    double waited = 0;
    is_in_step_ =
        child_->read_line(patience(), line, waited) == ChildProcess::Output::Line && line == known_reset_.reply;
    if (is_in_step_) return;
  }
  child_->await_output(seconds);
  reject_extra_output();
}

void ProcessUnderTest::reject_extra_output() {
  const std::string_view extra = child_->unread();
  if (extra.empty()) return;
  is_in_step_ = false;
  throw TestFailure(Cause::BadReply, fmt::format("the program {} more than one line for a request: {} is not a reply",
                                                 extra.size() >= 4096 ? "flooded its output with" : "printed",
                                                 quote(extra.substr(0, extra.find('\n')))));
}

void ProcessUnderTest::skip_replies() {
  double waited = 0;
  for (double left = 1; child_ && is_in_step_ && unanswered_ > 0; --unanswered_, left -= waited) {
    std::string_view line;
    is_in_step_ = child_->read_line(left, line, waited) == ChildProcess::Output::Line;
  }
}

void ProcessUnderTest::abandon(bool restart) {
  skip_replies();
  if (!is_in_step_ || (restart && replies_ > 0) || (child_ && !child_->unread().empty())) stop();
}

void ProcessUnderTest::stop() {
  if (child_ && is_in_step_) child_->finish(time_to_leave);
  child_.reset();
  is_in_step_ = true;
  replies_ = unanswered_ = 0;
}

void ProcessUnderTest::stop_waiting_at(const std::atomic<bool>& flag) {
  interrupt_ = &flag;
  if (child_) child_->set_interrupt(interrupt_);
}

std::optional<std::string> ProcessUnderTest::unchecked() const {
  if (lingered_)
    return "the program did not exit when its input was closed, and was killed, so how it ends is not known";
  return comparer_.undecided();
}

void ProcessUnderTest::shrink_values(const std::function<bool()>& still_fails) {
  for (const SymmetricType* type : concrete_.types()) {
    testing::shrink_values(*type->generator, concrete_.of(*type), [&](const std::vector<Value>& values) {
      const std::vector<Value> before = concrete_.of(*type);
      use_values(*type, values);
      try {
        if (still_fails()) return true;
      } catch (...) {
        use_values(*type, before);
        throw;
      }
      use_values(*type, before);
      return false;
    });
  }
}

void ProcessUnderTest::use_values(const SymmetricType& type, const std::vector<Value>& values) {
  concrete_.replace(type, values);
  for (std::string& line : lines_) line.clear();
  arguments_.clear();
}

}  // namespace vervet::testing::process
