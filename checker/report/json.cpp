#include "report/json.hpp"

#include "report/status.hpp"

namespace vervet {
namespace {

namespace json = boost::json;

void write_property(JsonWriter& writer, const System* system, const PropertyResult& property,
                    const CheckResult& whole) {
  const PropertyHeading& heading = property.heading;
  json::object object{{"name", heading.name},
                      {"kind", to_string(heading.kind)},
                      {"result", status_of(result_of(property.verdict), whole)}};
  if (heading.expected != Result::Holds) object["expected"] = to_string(heading.expected);
  if (!heading.description.empty()) object["description"] = heading.description;
  add_location(object, heading.where);
  if (const auto notes = notes_of(property.verdict); !notes.empty()) object["notes"] = texts_to_json(notes);
  writer.begin_object(object);
  if (const Trace* trace = trace_of(property.verdict)) write_json(writer.key("trace"), show_folded(*system, *trace));
  writer.end();
}

}  // namespace

void write_json(JsonWriter& writer, const System* system, const CheckResult& result, const Conditions& conditions,
                const json::object& first_members) {
  writer.begin_object(first_members);
  writer.members({{"result", status_of(result)}, {"conditions", conditions_to_json(conditions)}});
  if (const auto& simulation = result.simulation) {
    writer.members({{"seed", simulation->seed},
                    {"steps", simulation->steps},
                    {"runs", simulation->runs},
                    {"depth", result.depth},
                    {"repeat", json_text(simulation->repeat)}});
  } else {
    writer.members({{"states", result.states},
                    {"transitions", result.transitions},
                    {"depth", result.depth},
                    {"symmetry", result.symmetry},
                    {"reduction", result.reduction},
                    {"never_enabled", texts_to_json(result.never_enabled)}});
  }
  json::array forgotten;
  for (const auto& [variable, is_always] : result.forgotten)
    forgotten.push_back({{"name", variable}, {"always", is_always}});
  if (!forgotten.empty()) writer.key("forgotten").value(forgotten);
  if (result.cut_short) writer.key("not_finished").value(json_text(*result.cut_short));
  write_assumptions(writer, {.cuts = result.cuts});
  json::array unreduced;
  for (const Diagnostic& reason : result.unreduced)
    unreduced.emplace_back(json_text(to_string(reason.where) + ": " + reason.message));
  if (!unreduced.empty()) writer.key("unreduced").value(unreduced);
  json::array widest;
  for (const Cardinality& variable : result.widest_variables)
    widest.push_back({{"name", variable.variable}, {"values", variable.values}, {"sampled", variable.sampled}});
  if (!widest.empty()) writer.key("widest_variables").value(widest);
  writer.key("seconds").decimal(result.seconds);
  writer.key("properties").begin_array();
  for (const PropertyResult& property : result.properties) write_property(writer, system, property, result);
  writer.end();
  writer.end();
}

void write_json(std::ostream& out, const System& system, const CheckResult& result, const Conditions& conditions) {
  JsonWriter writer(out);
  write_json(writer, &system, result, conditions);
}

}  // namespace vervet
