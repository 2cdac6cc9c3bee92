// The result of `conform`, for people and programs.
#pragma once

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "testing/conformance/conformance.hpp"

namespace vervet {

struct ConformanceReport {
  testing::ConformanceOptions options;
  Conditions conditions;
  testing::Conformance found;
};

void write_text(std::ostream& out, const ConformanceReport& report, Palette palette);
void write_json(JsonWriter& writer, const ConformanceReport& report);

}  // namespace vervet
