// The reports of `vervet mutate`.
#pragma once

#include "report/conditions.hpp"
#include "report/palette.hpp"
#include "system/json_writer.hpp"
#include "verify/mutation/mutate.hpp"

namespace vervet {

struct MutationReport {
  MutationResult result;
  std::optional<double> least_score;
  Conditions conditions;

  Result verdict() const { return result.result(least_score); }
};

void write_text(std::ostream& out, const MutationReport& report, Palette palette);
void write_json(JsonWriter& writer, const MutationReport& report);

}  // namespace vervet
