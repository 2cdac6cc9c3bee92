#include "report/commands/harness_steps.hpp"

#include <boost/json/serialize.hpp>

#include "system/json.hpp"

namespace vervet {

void write_graphwalker(std::ostream& out, std::span<const VisitedElement> elements) {
  for (const VisitedElement& element : elements) {
    boost::json::object line{{"modelName", json_text(element.model)},
                             {"currentElementID", json_text(element.id)},
                             {"currentElementName", json_text(element.name)}};
    boost::json::array data;
    for (const auto& [name, value] : element.data) data.push_back(boost::json::object{{name, json_text(value)}});
    if (!data.empty()) line["data"] = std::move(data);
    out << serialize(line) << '\n';
  }
}

void write_altwalker(std::ostream& out, std::span<const VisitedElement> elements) {
  JsonWriter writer(out);
  writer.begin_array();
  for (const VisitedElement& element : elements) {
    boost::json::object step{
        {"id", json_text(element.id)}, {"modelName", json_text(element.model)}, {"name", json_text(element.name)}};
    boost::json::object data;
    for (const auto& [name, value] : element.data) data[name] = json_text(value);
    if (!data.empty()) step["data"] = std::move(data);
    writer.value(step);
  }
  writer.end();
  out << '\n';
}

}  // namespace vervet
