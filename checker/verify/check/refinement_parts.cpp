#include "verify/check/refinement_parts.hpp"

namespace vervet {

PropertyResult as_refinement(PropertyResult part, const Presenter* presenter) {
  PropertyHeading& heading = part.heading;
  if (heading.refinement_part == RefinementPart::None) return part;
  if (auto* violated = std::get_if<Violated>(&part.verdict)) {
    if (heading.refinement_part == RefinementPart::Bound) {
      part.verdict = Incomplete{"the model goes beyond the assumptions of the file that it refines"};
    } else if (presenter != nullptr && violated->trace) {
      std::vector<std::string> notes = presenter->explain_refinement(heading, *violated->trace);
      // The first note on a temporal property names its formula, which the user never wrote.
      if (heading.kind == PropertyKind::Ltl)
        notes.insert(notes.end(), violated->notes.begin() + 1, violated->notes.end());
      violated->notes = std::move(notes);
    }
  }
  heading.kind = PropertyKind::Refines;
  return part;
}

void join_refinement_parts(std::vector<PropertyResult>& results) {
  const auto severity = [](const PropertyResult& result) { return result_of(result.verdict); };
  std::vector<PropertyResult> joined;
  for (PropertyResult& result : results) {
    const bool is_part = result.heading.refinement_part != RefinementPart::None;
    if (!is_part || joined.empty() || joined.back().heading.name != result.heading.name) {
      if (is_part) result.heading.kind = PropertyKind::Refines;
      joined.push_back(std::move(result));
    } else if (severity(result) > severity(joined.back())) {
      joined.back().verdict = std::move(result.verdict);
    }
  }
  results = std::move(joined);
}

}  // namespace vervet
