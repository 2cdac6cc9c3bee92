// The reports of `vervet diff`.
#pragma once

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "system/json_writer.hpp"
#include "verify/diff/compare.hpp"

namespace vervet {

struct DiffReport {
  const System& old_system;
  const System& new_system;
  Conditions conditions;
  Comparison comparison;
};

void write_text(std::ostream& out, const DiffReport& report, Palette palette);
void write_json(JsonWriter& writer, const DiffReport& report);

}  // namespace vervet
