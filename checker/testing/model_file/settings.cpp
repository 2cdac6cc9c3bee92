#include "testing/model_file/settings.hpp"

#include <fmt/core.h>

namespace vervet::model_file {

Conditions conditions_from(const Settings& settings) {
  const std::optional<Shard>& shard = settings.shard;
  return {.defines = settings.defines,
          .view = settings.view.value_or(""),
          .shard = shard ? fmt::format("{}/{}", shard->index + 1, shard->count) : "",
          .bound = settings.bound,
          .start_element = settings.start_element.value_or(""),
          .excused = settings.excused,
          .strength = settings.strength,
          .step_budget = settings.step_budget};
}

}  // namespace vervet::model_file
