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
      ids_(system.signature().has_opaque_types ? std::make_unique<InventedIds>(system) : nullptr),
      variables_(variable_names(system)) {}

void ReplyComparer::compare(const json::object& reply, const Expectation& expected) {
  if (ids_ == nullptr && agrees(reply, expected)) return;
  std::optional<IdTable> bound = ids_ != nullptr ? bind_ids(reply, expected) : std::nullopt;
  if (!bound) fail_with_differences(reply, expected);
  ids_->adopt(std::move(*bound), expected);
}

Value ReplyComparer::expected_variables(const Expectation& expected) const {
  // Variables come before `def`s.
  Value variables = fields_->empty() || fields_->front().projection ? Value{} : system_.show_state(expected.state);
  concrete_.rewrite(variables);
  return variables;
}

bool ReplyComparer::agrees(const json::object& reply, const Expectation& expected) {
  if (ids_ != nullptr) return bind_ids(reply, expected).has_value();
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

std::vector<ReplyComparer::Item> ReplyComparer::items_of(const json::object& reply, const Expectation& expected) {
  std::vector<Item> items;
  if (ids_ != nullptr && expected.source != nullptr) {
    ShownStep step = show_step(system_, expected.source, expected.step);
    concrete_.rewrite(step);
    for (size_t i = 0; i < step.arguments.size(); ++i) {
      auto& [name, value] = step.arguments[i];
      if (system_.signature().action_of(expected.step).parameters[i].observed)
        items.push_back({Item::Kind::Observed, name, std::move(value), &reply.at("observed").at(name)});
    }
  }
  if (expected.result != nullptr)
    items.push_back({Item::Kind::Returns, "returns", expected_result(expected), reply.if_contains("returns")});
  const Value variables = expected_variables(expected);
  Value start = ids_ != nullptr ? ids_->start() : Value();
  concrete_.rewrite(start);
  for (const Field& field : *fields_) {
    const Value* value = expected_value(field, variables, expected.state);
    if (value == nullptr) continue;
    items.push_back({Item::Kind::Field, field.name, *value, reply.at("state").get_object().if_contains(field.name)});
    value = ids_ != nullptr && has_ids(*value) ? expected_value(field, start, ids_->start_state()) : nullptr;
    if (value != nullptr) items.back().start = *value;
  }
  return items;
}

std::optional<IdTable> ReplyComparer::bind_ids(const json::object& reply, const Expectation& expected) {
  if (!fields_) learn_fields(reply);
  if (reply.at("state").get_object().size() != fields_->size()) return std::nullopt;
  const std::vector<Item> items = items_of(reply, expected);
  std::vector<Comparison> comparisons;
  for (const Item& item : items) {
    if (item.actual == nullptr) return std::nullopt;
    comparisons.push_back(item.comparison());
  }
  IdTable table = ids_->table_for(expected);
  return match_and_bind(std::move(comparisons), table) ? std::optional(std::move(table)) : std::nullopt;
}

std::vector<std::string> ReplyComparer::never_compared() const {
  std::vector<std::string> names = variables_;
  if (fields_) std::erase_if(names, [&](const auto& name) { return std::ranges::count(*fields_, name, &Field::name); });
  return names;
}

std::optional<std::string> ReplyComparer::visible_part(const Word* state) {
  if (!fields_) return std::nullopt;
  const Value variables = expected_variables({state});
  // The test may never come to this state.
  const std::optional<std::string> undecided = undecided_;
  std::string text;
  for (const Field& field : *fields_) {
    const Value* value = expected_value(field, variables, state);
    text += (value != nullptr ? to_string(*value) : "") + '\n';
  }
  undecided_ = undecided;
  return text;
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

void ReplyComparer::fail_with_differences(const json::object& reply, const Expectation& expected) {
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
  const auto action = [&] { return system_.signature().action_of(expected.step).name; };
  if (expected.result != nullptr && !reply.contains("returns"))
    reject_reply(fmt::format("the reply to {} has no \"returns\"", action()), reply);
  for (const Field& field : *fields_) {
    if (!state.contains(field.name)) reject_names("left out", field.name);
  }
  Mismatch mismatch{.actual = json::object(reply, {})};
  std::vector<std::string> differences;
  json::object wanted{{"state", json::object()}};
  IdTable table = ids_ != nullptr ? ids_->table_for(expected) : IdTable();
  for (Item& item : items_of(reply, expected)) {
    const bool differs = !match_and_bind({item.comparison()}, table);
    const bool is_new_id =
        differs && is_opaque(item.expected) && item.expected.kind == Value::Kind::Symmetric &&
        table.use_of({item.expected.symmetric_type, static_cast<uint32_t>(item.expected.number)}) != IdTable::Use::Live;
    if (is_new_id) item.expected = Value::name("a new " + item.expected.symmetric_type->name);
    table.rewrite(item.expected);
    const auto& row = mismatch.rows.emplace_back(
        Mismatch::Row{item.name, to_string(item.expected), to_string_like(*item.actual, item.expected), differs});
    const bool is_field = item.kind == Item::Kind::Field;
    const bool is_result = item.kind == Item::Kind::Returns;
    json::value& place = wanted[is_field ? "state" : is_result ? "returns" : "observed"];
    if (!is_result && !place.is_object()) place.emplace_object();
    (is_result ? place : place.get_object()[item.name]) = to_json(item.expected);
    if (!differs) continue;
    const std::string subject = is_field    ? item.name + " is"
                                : is_result ? action() + " returns"
                                            : fmt::format("the observed {} of {} is", item.name, action());
    // Where the two read alike, it is their JSON that differs.
    const bool alike = row.actual == row.expected;
    differences.push_back(
        fmt::format("{} {} where the model expects {}", subject,
                    shorten(alike ? serialize(*item.actual) : row.actual, longest_quote),
                    shorten(alike ? serialize(to_json(item.expected)) : row.expected, longest_quote)));
  }
  // The trace shows the ids that did fit.
  if (ids_ != nullptr) ids_->adopt(std::move(table), expected);
  mismatch.message = differences[0];
  if (differences.size() > 1)
    mismatch.message += ", and " + counted(differences.size() - 1, "more differs", "more differ");
  mismatch.expected = std::move(wanted);
  throw TestFailure(std::move(mismatch));
}

}  // namespace vervet::testing::process
