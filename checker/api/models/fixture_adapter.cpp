#include "api/models/fixture_adapter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "api/testing.hpp"
#include "support/text.hpp"
#include "system/json.hpp"
#include "testing/process/json_matching.hpp"

namespace vervet::api::detail {
namespace {

/// The code under test may throw Misuse too, and then it has failed.
struct MistakeInFixture {
  std::source_location where;
  std::string message;
};

/// Gives each `observed` argument and the result its place in the reply.
void report_outputs(const BoundAction& action, const Json& returned, boost::json::object& reply) {
  const bool is_tuple = action.outputs() > 1;
  if (is_tuple && !(returned.is_array() && returned.get_array().size() == action.outputs())) {
    const Name& name = action.handler->name;
    throw MistakeInFixture{name.where, fmt::format("the function for '{}' must return a tuple of {}", name.text,
                                                   counted(action.outputs(), "value"))};
  }
  const Json* next = is_tuple ? returned.get_array().data() : &returned;
  if (!action.observed.empty()) {
    boost::json::object& observed = reply["observed"].emplace_object();
    for (const std::string& name : action.observed) observed[name] = *next++;
  }
  if (action.has_result) reply["returns"] = *next;
}

}  // namespace

LineChannel::Output FixtureAdapter::read_line(double /*seconds*/, std::string_view& line, double& waited) {
  std::array<unsigned char, 4096> arena;
  boost::json::monotonic_resource storage(arena.data(), arena.size());
  const Json request = boost::json::parse(request_, &storage, {.max_depth = testing::process::deepest_json});
  boost::json::object reply(&storage);
  try {
    perform(request.as_object(), reply);
    read_state(reply["state"].emplace_object());
  } catch (const MistakeInFixture& mistake) {
    throw Misuse(mistake.where, mistake.message);
  } catch (const UnfitArgument& argument) {
    throw Misuse(binding_.where, "the factory: " + argument.message);
  } catch (...) {
    reply = {{"error", json_text(mismatch_about_exception().message)}};
  }
  line = reply_ = serialize(reply);
  waited = 0;
  return Output::Line;
}

std::optional<LineChannel::Ending> FixtureAdapter::finish(double /*seconds*/) {
  object_.reset();
  return Ending{};
}

void FixtureAdapter::perform(const boost::json::object& request, boost::json::object& reply) {
  const std::string_view operation = request.at("op").as_string();
  if (operation == "step") {
    const std::string_view action = request.at("action").as_string();
    step(binding_.actions.find(action)->second, request.at("args").as_object(), reply);
  }
  if (operation == "reset") reset(request, reply);
  if (operation == "reopen") spec_.reopen(object_.get());
  if (operation == "undo") spec_.undo(object_.get());
  if (operation == "redo") spec_.redo(object_.get());
}

void FixtureAdapter::reset(const boost::json::object& request, boost::json::object& reply) {
  // The old object may hold a file that the new one needs.
  object_.reset();
  object_ = spec_.make(request.at("args").as_object());
  for (const ModelFixtureSpec::Handler& handler : spec_.value_lists) {
    JsonArguments arguments;
    arguments["values"] = request.at("values").at(handler.name.text);
    call(handler, arguments, nullptr);
  }
  boost::json::array& supports = reply["supports"].emplace_array();
  if (spec_.reopen) supports.emplace_back("reopen");
  if (spec_.undo) supports.emplace_back("undo");
  if (binding_.supports_refusals) supports.emplace_back("refusals");
}

void FixtureAdapter::step(const BoundAction& action, const JsonArguments& arguments, boost::json::object& reply) {
  Json returned;
  try {
    call(*action.handler, arguments, action.outputs() > 0 || action.says_if_accepted() ? &returned : nullptr);
  } catch (...) {
    if (!spec_.is_refusal()) throw;
    reply["refused"] = true;
    return;
  }
  if (action.says_if_accepted()) {
    reply["refused"] = !returned.as_bool();
  } else if (!spec_.refusals.empty()) {
    reply["refused"] = false;
  }
  report_outputs(action, returned, reply);
}

void FixtureAdapter::read_state(boost::json::object& state) {
  for (const ModelFixtureSpec::Handler& comparison : spec_.comparisons) {
    Json value;
    call(comparison, {}, &value);
    if (comparison.name.text.empty()) {
      state.insert(value.as_object().begin(), value.as_object().end());
    } else {
      state[comparison.name.text] = value;
    }
  }
}

void FixtureAdapter::call(const ModelFixtureSpec::Handler& handler, const JsonArguments& arguments, Json* returned) {
  try {
    handler.call(object_.get(), arguments, returned);
  } catch (const UnfitArgument& argument) {
    throw MistakeInFixture{handler.name.where, fmt::format("'{}': {}", handler.name.text, argument.message)};
  }
}

}  // namespace vervet::api::detail
