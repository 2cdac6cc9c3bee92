// The reports of `vervet diff`.
#pragma once

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "system/json_writer.hpp"
#include "verify/diff/compare.hpp"

namespace vervet {

struct DiffReport {
  Side old_side;
  Side new_side;
  Conditions conditions;
  Comparison comparison;
  std::optional<Difference> difference;
};

void write_text(std::ostream& out, const DiffReport& report, Palette palette);
void write_json(JsonWriter& writer, const DiffReport& report);

}  // namespace vervet
