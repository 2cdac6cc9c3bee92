#include "report/json.hpp"

#include <fmt/core.h>

namespace vervet {
namespace {

namespace json = boost::json;

void write_property(std::ostream& out, const System& system, const PropertyResult& property) {
  const PropertyHeading& heading = property.heading;
  json::object object{
      {"name", heading.name}, {"kind", to_string(heading.kind)}, {"result", to_string(result_of(property.verdict))}};
  if (heading.expected != Result::Holds) object["expected"] = to_string(heading.expected);
  if (!heading.description.empty()) object["description"] = heading.description;
  add_location(object, heading.where);
  if (const auto notes = notes_of(property.verdict); !notes.empty()) object["notes"] = texts_to_json(notes);
  write_open_object(out, object);
  if (const Trace* trace = trace_of(property.verdict)) {
    out << ",\"trace\":";
    write_json(out, show_trace(system, *trace));
  }
  out << '}';
}

}  // namespace

void write_json(std::ostream& out, const System& system, const CheckResult& result, json::object leading) {
  leading.insert({{"result", to_string(result.result())},
                  {"states", result.states},
                  {"transitions", result.transitions},
                  {"depth", result.depth},
                  {"symmetry", result.symmetry},
                  {"never_enabled", texts_to_json(result.never_enabled)}});
  if (result.cut_short) leading["not_finished"] = *result.cut_short;
  std::vector<std::string> unreduced;
  for (const Diagnostic& reason : result.unreduced)
    unreduced.push_back(to_string(reason.where) + ": " + reason.message);
  if (!unreduced.empty()) leading["unreduced"] = texts_to_json(unreduced);
  json::array spreads;
  for (const Cardinality& spread : result.widest_variables) {
    spreads.push_back({{"name", spread.variable}, {"values", spread.values}, {"sampled", spread.sampled}});
  }
  if (!spreads.empty()) leading["widest_variables"] = std::move(spreads);
  write_open_object(out, leading);
  out << fmt::format(",\"seconds\":{:.4f},\"properties\":[", result.seconds);
  for (const PropertyResult& property : result.properties) {
    out << (&property == result.properties.data() ? "\n" : ",\n");
    write_property(out, system, property);
  }
  out << "]}";
}

}  // namespace vervet
