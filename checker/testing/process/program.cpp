#include "testing/process/program.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cstring>

#include "support/budget.hpp"
#include "support/text.hpp"
#include "system/json.hpp"
#include "testing/process/simplify.hpp"
#include "testing/tracker.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;
using Cause = Mismatch::Cause;

constexpr size_t most_requests_kept = 65536;
constexpr size_t most_ahead = 1024;
/// Requests go ahead only to a program that has shown itself quick. A slow one gains nothing, and may be a real
/// device, which should not go on past a failure.
constexpr int brisk = 100;
constexpr double quick_reply = 0.001;
constexpr double slow_reply = 0.1;
// In seconds.
constexpr double time_to_start = 2;
constexpr double least_time_to_close = 2;
constexpr double least_patience = 0.25;

std::string quote(std::string_view text) { return "'" + printable(shorten(text.substr(0, 1000), 100)) + "'"; }

std::string describe(Child::Ending ending) {
  if (!ending.by_signal) return fmt::format("exited with code {}", ending.number);
  const char* name = sigabbrev_np(ending.number);
  return fmt::format("crashed with signal {} (SIG{}, {})", ending.number, name != nullptr ? name : "?",
                     strsignal(ending.number));
}

[[noreturn]] void complain(Cause cause, std::string message) {
  throw TestFailure({.cause = cause, .message = std::move(message)});
}

json::parse_options parse_options() {
  json::parse_options options;
  options.max_depth = deepest_json;
  return options;
}

}  // namespace

Program::Program(const System& system, ConcreteValues& drawn, ProgramOptions options)
    : signature_(system.signature()),
      drawn_(drawn),
      options_(std::move(options)),
      comparer_(system, options_.observables, drawn),
      ranks_(&drawn),
      child_(std::in_place, options_.command, options_.interrupt),
      requests_(std::min<size_t>(signature_.steps.end, most_requests_kept)),
      parser_({}, parse_options()) {}

Program::~Program() { stop(); }

size_t Program::lookahead() const { return briskness_ >= brisk && !options_.lockstep ? most_ahead : 1; }

void Program::announce(Request request) {
  if (!child_) child_.emplace(options_.command, options_.interrupt);
  if (request.kind == Request::Kind::Close) return;
  ++unanswered_;
  if (!request.has_step() || number_of(request.step) >= requests_.size()) return child_->send(request_for(request));
  std::string& line = requests_[number_of(request.step)];
  if (line.empty()) line = request_for(request);
  child_->send(line);
}

std::string Program::request_for(Request request) const {
  json::object line{{"op", to_string(request.kind)}};
  if (request.has_step()) {
    ShownStep step = show_step(signature_, request.step);
    drawn_.rewrite(step);
    if (request.kind == Request::Kind::Step) line["action"] = step.action;
    if (request.kind == Request::Kind::Start && step.action != "start") line["name"] = step.action;
    json::object arguments;
    const auto& parameters = signature_.action_of(request.step).parameters;
    for (size_t i = 0; i < parameters.size(); ++i) {
      if (!parameters[i].observed) arguments[parameters[i].name] = to_json(step.arguments[i].second);
    }
    line["args"] = std::move(arguments);
  }
  if (request.kind == Request::Kind::Start && !options_.symmetric_types.empty())
    line["values"] = values_to_json(drawn_, options_.symmetric_types);
  return serialize(line) + '\n';
}

Reply Program::perform(Request request) {
  is_sound_ = false;
  if (request.kind == Request::Kind::Close) {
    close();
    return {};
  }
  const std::string_view line = await_line();
  if (impatient_) note_landmark(request, line);
  const json::object& reply = parse(line);
  if (unanswered_ == 0) reject_surplus();
  if (const json::value* error = reply.if_contains("error"); error != nullptr && !error->is_null()) {
    is_sound_ = true;
    throw TestFailure(
        {.cause = Cause::Error,
         .message = "the program replied with an error: " +
                    shorten(error->is_string() ? std::string(error->get_string()) : serialize(*error), 1000),
         .actual_json = serialize(reply)});
  }
  const json::value* state = reply.if_contains("state");
  if (state == nullptr || !state->is_object())
    reject_reply("the program printed a reply with no \"state\" object: " + quote(serialize(reply)), reply);
  Reply result{request.step};
  if (const json::value* refused = reply.if_contains("refused"); refused != nullptr && !refused->is_null()) {
    if (!refused->is_bool()) reject_reply("\"refused\" in a reply must be true or false", reply);
    result.refused = refused->get_bool();
  }
  if (request.kind == Request::Kind::Start) read_capabilities(reply);
  if (request.has_step() && testing::has_observed(signature_.action_of(request.step))) read_choices(reply, result);
  is_sound_ = true;
  return result;
}

double Program::patience() const {
  return impatient_ ? std::min(options_.step_timeout, std::max(least_patience, 10 * slowest_)) : options_.step_timeout;
}

std::string_view Program::await_line() {
  std::string_view line;
  double waited = 0;
  const Child::Heard heard = child_->read_line(patience() + (replies_ == 0 ? time_to_start : 0), line, waited);
  const std::string_view partial = child_->unread();
  if (heard == Child::Heard::Flood) {
    complain(Cause::BadReply,
             fmt::format("the program flooded its output: more than {} MiB with no end of line, from {}",
                         longest_line >> 20, quote(partial)));
  }
  const std::string unfinished = heard == Child::Heard::Line || partial.empty()
                                     ? ""
                                     : fmt::format("; it printed {} with no end of line", quote(partial));
  if (heard == Child::Heard::Silence) {
    complain(Cause::Hang,
             fmt::format("the program hangs: no reply within the step timeout of {} s{}{}", options_.step_timeout,
                         unfinished, replies_ == 0 && partial.empty() ? "; does it flush its output?" : ""));
  }
  if (heard == Child::Heard::End) {
    const auto ending = child_->finish(time_to_leave * 5);
    complain(Cause::Crash, fmt::format("the program {} before it replied{}",
                                       ending ? describe(*ending) : "closed its output", unfinished));
  }
  ++replies_;
  --unanswered_;
  slowest_ = std::max(slowest_, waited);
  briskness_ = waited > slow_reply ? 0 : std::clamp(briskness_ + (waited < quick_reply ? 1 : -1), 0, 2 * brisk);
  return line;
}

const json::object& Program::parse(std::string_view line) {
  reply_.reset();
  parser_.reset();
  parser_.reset(&storage_.emplace(arena_.data(), arena_.size()));
  if (replies_ == 1 && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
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

void Program::read_capabilities(const json::object& reply) {
  capabilities_ = {};
  const json::value* supports = reply.if_contains("supports");
  if (supports == nullptr || supports->is_null()) return;
  if (!supports->is_array()) reject_reply("\"supports\" in a reply must be an array", reply);
  for (const json::value& name : supports->get_array()) {
    // A slip of the pen here would leave a whole kind of test out.
    if (name != "reopen" && name != "undo" && name != "redo")
      reject_reply(fmt::format(R"("supports" may list "reopen" and "undo", not {})", quote(serialize(name))), reply);
    capabilities_.reopen |= name == "reopen";
    capabilities_.undo |= name == "undo";
  }
}

void Program::read_choices(const json::object& reply, Reply& result) {
  const ActionInfo& action = signature_.action_of(result.step);
  std::vector<uint32_t> ranks = argument_ranks(action.parameters, number_of(result.step) - action.steps.begin);
  const json::value* observed = reply.if_contains("observed");
  for (size_t i = 0; i < ranks.size(); ++i) {
    const Parameter& parameter = action.parameters[i];
    if (!parameter.observed) continue;
    const json::value* chosen =
        observed != nullptr && observed->is_object() ? observed->get_object().if_contains(parameter.name) : nullptr;
    const std::optional<uint32_t> rank = chosen != nullptr ? ranks_.find(parameter, *chosen) : std::nullopt;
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

void Program::close() {
  const auto ending = child_->finish(std::max(least_time_to_close, options_.step_timeout));
  if (!ending && child_->interrupted()) throw Stopped();
  if (ending && ending->number != 0)
    complain(Cause::Crash, fmt::format("the program {} when its input was closed", describe(*ending)));
  reject_surplus();
  lingered_ = !ending;
}

void Program::note_landmark(Request request, std::string_view reply) {
  if (request.kind == Request::Kind::Start) landmark_ = {request, std::string(reply)};
  landmark_.is_distinct = reply != landmark_.reply;
}

void Program::expect_silence(double seconds) {
  skip_replies();
  if (!child_ || !is_sound_) return;
  // A line too many would come before the reply to one more reset, so where that reply is known there is no waiting.
  if (impatient_ && landmark_.is_distinct && child_->unread().empty()) {
    child_->send(request_for(landmark_.start));
    std::string_view line;
    double waited = 0;
    is_sound_ = child_->read_line(patience(), line, waited) == Child::Heard::Line && line == landmark_.reply;
    if (is_sound_) return;
  }
  child_->await_output(seconds);
  reject_surplus();
}

void Program::reject_surplus() {
  const std::string_view surplus = child_->unread();
  if (surplus.empty()) return;
  is_sound_ = false;
  complain(Cause::BadReply, fmt::format("the program {} more than one line for a request: {} is not a reply",
                                        surplus.size() >= 4096 ? "flooded its output with" : "printed",
                                        quote(surplus.substr(0, surplus.find('\n')))));
}

void Program::skip_replies() {
  double waited = 0;
  for (double left = 1; child_ && is_sound_ && unanswered_ > 0; --unanswered_, left -= waited) {
    std::string_view line;
    is_sound_ = child_->read_line(left, line, waited) == Child::Heard::Line;
  }
}

void Program::abandon(bool afresh) {
  skip_replies();
  if (!is_sound_ || (afresh && replies_ > 0) || (child_ && !child_->unread().empty())) stop();
}

void Program::stop() {
  if (child_ && is_sound_) child_->finish(time_to_leave);
  child_.reset();
  is_sound_ = true;
  replies_ = unanswered_ = 0;
}

void Program::simplify_data(const std::function<bool()>& still_fails) {
  for (const SymmetricType* symmetric_type : options_.symmetric_types) {
    simplify(drawn_, *symmetric_type, [&] {
      struct Forget {
        Program& owner;
        ~Forget() { owner.forget_data(); }
      } const forget{*this};
      forget_data();
      return still_fails();
    });
  }
}

void Program::forget_data() {
  for (std::string& request : requests_) request.clear();
  ranks_.clear();
}

}  // namespace vervet::testing::process
