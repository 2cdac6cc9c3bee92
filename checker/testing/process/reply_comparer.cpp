#include "testing/process/reply_comparer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/json/serialize.hpp>

#include "support/budget.hpp"
#include "support/text.hpp"
#include "system/json.hpp"
#include "testing/process/json_matching.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;

constexpr size_t longest_quote = 80;

}  // namespace

void reject_reply(std::string message, const json::object& reply) {
  throw TestFailure(
      {.cause = Mismatch::Cause::BadReply, .message = std::move(message), .actual = json::object(reply, {})});
}

ReplyComparer::ReplyComparer(const System& system, std::vector<Observable> observables, const ConcreteValues& concrete,
                             const std::atomic<bool>& stop)
    : system_(system),
      observables_(std::move(observables)),
      concrete_(concrete),
      stop_(stop),
      variables_(variable_names(system)) {}

void ReplyComparer::compare(const json::object& reply, const Expectation& expected) {
  if (!agrees(reply, expected)) fail_with_differences(reply, expected, expected_variables(expected));
}

Value ReplyComparer::expected_variables(const Expectation& expected) const {
  // Variables come before `def`s.
  Value variables = fields_->empty() || fields_->front().projection ? Value{} : system_.show_state(expected.state);
  concrete_.rewrite(variables);
  return variables;
}

bool ReplyComparer::agrees(const json::object& reply, const Expectation& expected) {
  if (!fields_) learn_fields(reply);
  const json::object& state = reply.at("state").get_object();
  const Value variables = expected_variables(expected);
  bool agrees = state.size() == fields_->size();
  for (const Field& field : *fields_) {
    const json::value* actual = state.if_contains(field.name);
    const Value* value = expected_value(field, variables, expected.state);
    agrees = agrees && actual != nullptr && (value == nullptr || matches(*value, *actual));
  }
  if (expected.result != nullptr) {
    const json::value* actual = reply.if_contains("returns");
    agrees = agrees && actual != nullptr && matches(expected_result(expected), *actual);
  }
  return agrees;
}

std::vector<std::string> ReplyComparer::never_compared() const {
  std::vector<std::string> names = variables_;
  if (fields_) std::erase_if(names, [&](const auto& name) { return std::ranges::count(*fields_, name, &Field::name); });
  return names;
}

void ReplyComparer::learn_fields(const json::object& reply) {
  const json::object& state = reply.at("state").get_object();
  std::vector<Field> fields;
  std::vector<std::string> known = variables_;
  for (size_t i = 0; i < variables_.size(); ++i) {
    if (state.contains(variables_[i])) fields.push_back({variables_[i], i});
  }
  for (const Observable& observable : observables_) {
    if (state.contains(observable.name) && std::ranges::count(known, observable.name) == 0)
      fields.push_back({observable.name, 0, observable.projection()});
    known.push_back(observable.name);
  }
  for (const auto& entry : state) {
    if (std::ranges::count(known, std::string_view(entry.key())) > 0) continue;
    const std::string guess = suggest(entry.key(), known);
    reject_reply(fmt::format("the program reported the unknown name '{}'; {}", shorten(entry.key(), longest_quote),
                             guess.empty() ? "the model has " + in_words(known) : guess),
                 reply);
  }
  fields_ = std::move(fields);
}

const Value* ReplyComparer::expected_value(const Field& field, const Value& variables, const Word* state) {
  if (!field.projection) return &variables.items[field.variable];
  image_.assign(field.projection->words(), 0);
  if (const auto fault = field.projection->project(state, image_.data(), &stop_)) {
    throw_if_set(&stop_);
    if (!undecided_) {
      undecided_ = fmt::format("the program reports {}, which is an error in the model at {} where {}: {}", field.name,
                               to_string(fault->where), join(list_fields(system_.show_state(state))), fault->message);
    }
    return nullptr;
  }
  computed_ = field.projection->show(image_.data());
  concrete_.rewrite(computed_);
  return computed_.items.data();
}

Value ReplyComparer::expected_result(const Expectation& expected) const {
  Value result = system_.show_result(expected.step, expected.result);
  concrete_.rewrite(result);
  return result;
}

void ReplyComparer::fail_with_differences(const json::object& reply, const Expectation& expected,
                                          const Value& variables) {
  const json::object& state = reply.at("state").get_object();
  const auto reject_names = [&](std::string_view how, std::string_view name) {
    reject_reply(fmt::format("the program {} '{}', unlike its first reply; every reply must have the same names", how,
                             shorten(name, longest_quote)),
                 reply);
  };
  for (const auto& entry : state) {
    if (std::ranges::count(*fields_, std::string_view(entry.key()), &Field::name) == 0)
      reject_names("reported", entry.key());
  }
  Mismatch mismatch{.actual = json::object(reply, {})};
  std::vector<std::string> differences;
  const auto add_row = [&](const std::string& name, const std::string& subject, const Value& value,
                           const json::value& actual) {
    const auto& row = mismatch.rows.emplace_back(
        Mismatch::Row{name, to_string(value), to_string_like(actual, value), !matches(value, actual)});
    if (!row.differs) return;
    // Where the two read alike, it is their JSON that differs.
    const bool alike = row.actual == row.expected;
    differences.push_back(fmt::format("{} {} where the model expects {}", subject,
                                      shorten(alike ? serialize(actual) : row.actual, longest_quote),
                                      shorten(alike ? serialize(to_json(value)) : row.expected, longest_quote)));
  };
  json::object wanted{{"state", json::object()}};
  if (expected.result != nullptr) {
    const std::string& action = system_.signature().action_of(expected.step).name;
    if (!reply.contains("returns")) reject_reply(fmt::format("the reply to {} has no \"returns\"", action), reply);
    add_row("returns", action + " returns", expected_result(expected), reply.at("returns"));
    wanted["returns"] = to_json(expected_result(expected));
  }
  for (const Field& field : *fields_) {
    if (!state.contains(field.name)) reject_names("left out", field.name);
    const Value* value = expected_value(field, variables, expected.state);
    if (value == nullptr) continue;
    add_row(field.name, field.name + " is", *value, state.at(field.name));
    wanted["state"].get_object()[field.name] = to_json(*value);
  }
  mismatch.message = differences[0];
  if (differences.size() > 1)
    mismatch.message += ", and " + counted(differences.size() - 1, "more differs", "more differ");
  mismatch.expected = std::move(wanted);
  throw TestFailure(std::move(mismatch));
}

}  // namespace vervet::testing::process
