// Matches the names in a fixture with those of a model, so that a mistake shows before the first step.
#pragma once

#include <map>
#include <vervet/model_fixture.hpp>

#include "codegen/compiled_model.hpp"

namespace vervet::api::detail {

struct BoundAction {
  const ModelFixtureSpec::Handler* handler = nullptr;
  /// The names of the `observed` parameters.
  std::vector<std::string> observed;
  bool has_result = false;

  /// How many values the handler returns.
  size_t outputs() const { return observed.size() + (has_result ? 1 : 0); }
  bool says_if_accepted() const { return outputs() == 0 && handler->answer == ModelFixtureSpec::Answer::Bool; }
};

struct Binding {
  /// Throws Misuse.
  Binding(const ModelFixtureSpec& fixture, const codegen::CompiledModel& system, const std::source_location& test);

  const ModelFixtureSpec& spec;
  std::source_location where;
  std::map<std::string, BoundAction, std::less<>> actions;
  /// Whether the object says of every forbidden action that it refuses it.
  bool supports_refusals = false;
};

}  // namespace vervet::api::detail
