// What the reports of walks and tests say of each requirement.
#pragma once

#include <span>
#include <string>

#include "system/json_writer.hpp"
#include "testgen/requirement_log.hpp"

namespace vervet {

/// "walk 2, step 5", or "no walk".
std::string place_of(const testgen::TracedRequirement& requirement);
/// Writes the key "requirements", as in [{"name": "R-1", "walk": 2, "step": 5, "properties": []}], if there are any.
void write_requirements(JsonWriter& writer, std::span<const testgen::TracedRequirement> requirements);

}  // namespace vervet
