#include "report/requirements.hpp"

#include <fmt/core.h>

#include "system/json.hpp"

namespace vervet {

std::string place_of(const testgen::TracedRequirement& requirement) {
  const auto& place = requirement.covered_by;
  return place ? fmt::format("walk {}, step {}", place->walk, place->step) : "no walk";
}

void write_requirements(JsonWriter& writer, std::span<const testgen::TracedRequirement> requirements) {
  if (requirements.empty()) return;
  writer.key("requirements").begin_array();
  for (const testgen::TracedRequirement& requirement : requirements) {
    boost::json::object entry{{"name", json_text(requirement.name)}, {"walk", nullptr}, {"step", nullptr}};
    if (const auto& place = requirement.covered_by) {
      entry["walk"] = place->walk;
      entry["step"] = place->step;
    }
    entry["properties"] = texts_to_json(requirement.properties);
    writer.value(entry);
  }
  writer.end();
}

}  // namespace vervet
