#include "report/commands/page_data.hpp"

#include <algorithm>
#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "report/commands/sequence_diagram.hpp"
#include "report/text.hpp"
#include "support/text.hpp"
#include "system/json.hpp"

namespace vervet {
namespace {

namespace json = boost::json;

constexpr size_t most_html_steps = 2000;
constexpr size_t most_sequence_steps = 500;

json::array values_for_page(const Value& record) {
  json::array values;
  for (const Value& item : record.items) values.emplace_back(json_text(to_string(item)));
  return values;
}

json::array messages_for_page(const std::vector<SequenceDiagram::Message>& messages) {
  json::array list;
  for (const SequenceDiagram::Message& message : messages)
    list.emplace_back(json::object{{"text", json_text(message.text)}, {"from", message.from}, {"to", message.to}});
  return list;
}

json::object sequence_for_page(const SequenceDiagram& diagram) {
  json::array steps;
  for (const SequenceDiagram::Step& step : diagram.steps) {
    steps.emplace_back(json::object{{"position", step.position},
                                    {"lane", step.lane},
                                    {"label", json_text(step.label)},
                                    {"failed", step.has_failed},
                                    {"received", messages_for_page(step.received)},
                                    {"unreceived", messages_for_page(step.unreceived)}});
  }
  return {{"lanes", texts_to_json(diagram.lanes)}, {"steps", std::move(steps)}};
}

class PageData {
 public:
  PageData(const CheckedFile& file, const Illustration& shown, const std::atomic<bool>& stop)
      : file_(file), shown_(shown), stop_(stop) {}

  json::object build() const {
    json::array runs;
    for (const PropertyResult& property : file_.result.properties) {
      if (const Trace* trace = trace_of(property.verdict)) runs.emplace_back(run(property, *trace));
    }
    json::array sources;
    for (const SourceFile* source : shown_.sources)
      sources.emplace_back(json::object{{"path", json_text(source->path())}, {"text", source->text()}});
    json::array functions;
    for (const auto& [name, where] : shown_.functions) {
      if (json::value at = place(where); !at.is_null())
        functions.emplace_back(json::object{{"name", json_text(name)}, {"place", std::move(at)}});
    }
    json::object data{{"prefix", shown_.id_prefix},
                      {"runs", std::move(runs)},
                      {"sources", std::move(sources)},
                      {"functions", std::move(functions)}};
    if (shown_.picture) data["diagram"] = graph(*shown_.picture);
    // Without a view, the diagram is the machine.
    if (shown_.machine && (!shown_.picture || shown_.picture->projection != nullptr || shown_.picture->cut_short))
      data["machine"] = graph(*shown_.machine);
    return data;
  }

 private:
  json::value place(const Location& where) const {
    const auto source = std::ranges::find(shown_.sources, where.file, &SourceFile::path);
    if (source == shown_.sources.end() || where.line == 0) return nullptr;
    const auto last = shown_.last_lines.find({where.file, where.line});
    return json::array{source - shown_.sources.begin(), where.line,
                       last != shown_.last_lines.end() ? last->second : where.line};
  }

  /// The node of the picture for an error, or else for a state.
  json::value node_of(const std::optional<Fault>& fault, const Word* state) const {
    if (!shown_.picture) return nullptr;
    const std::optional<uint32_t> node =
        fault ? shown_.picture->node_of(*fault) : shown_.picture->node_of(state, stop_);
    return node ? json::value(*node) : nullptr;
  }

  json::object run(const PropertyResult& property, const Trace& trace) const {
    json::array steps;
    std::vector<std::string> variables;
    const ShownTrace folded = show_folded(*file_.system, trace);
    const std::vector<size_t> positions = trace.shown_positions();
    const auto add = [&](size_t position, const ShownStep& step, const std::optional<Value>& before) {
      json::object entry{{"position", position},
                         {"label", json_text(step.label())},
                         {"effects", json_text(join(describe_effects(step, before)))},
                         {"place", place(step.fault && step.fault->where.line > 0 ? step.fault->where : step.where)},
                         {"node", node_of(step.fault, trace.state(positions[position]))}};
      if (step.state) entry["values"] = values_for_page(*step.state);
      if (variables.empty() && step.state && step.state->keys != nullptr) variables = *step.state->keys;
      steps.emplace_back(std::move(entry));
    };
    for_each_in_excerpt(folded, most_html_steps, add);
    json::object object{{"name", json_text(property.heading.name)},
                        {"outcome", to_string(property.outcome())},
                        {"message", json_text(describe_outcome(property))},
                        {"place", place(property.heading.where)},
                        {"variables", texts_to_json(variables)},
                        {"steps", std::move(steps)}};
    if (folded.loop) object["loop"] = *folded.loop;
    if (const SequenceDiagram lanes = sequence_diagram_of(*file_.system, trace, most_sequence_steps);
        lanes.is_informative)
      object["sequence"] = sequence_for_page(lanes);
    return object;
  }

  json::object graph(const Diagram& diagram) const {
    const bool is_picture = shown_.picture && &diagram == &*shown_.picture;
    std::vector<std::string> variables;
    json::array nodes;
    for (const Diagram::Node& node : diagram.nodes) {
      json::object entry{{"node", is_picture ? json::value(nodes.size()) : node_of(node.fault, node.state.data())},
                         {"moves", json::array()}};
      if (node.fault) {
        entry["error"] = json_text(describe_effects({.fault = node.fault}, std::nullopt).at(0));
        entry["place"] = place(node.fault->where);
      } else {
        entry["values"] = values_for_page(node.shown);
      }
      if (node.is_initial) entry["initial"] = true;
      if (variables.empty() && node.shown.keys != nullptr) variables = *node.shown.keys;
      nodes.emplace_back(std::move(entry));
    }
    for (const Diagram::Arrow& arrow : diagram.arrows) {
      const Location& where = file_.system->signature().action_of(arrow.step).where;
      nodes[arrow.from].at("moves").as_array().emplace_back(
          json::array{json_text(arrow.label), arrow.to, place(where)});
    }
    return {{"variables", texts_to_json(variables)},
            {"nodes", std::move(nodes)},
            {"isView", diagram.projection != nullptr},
            {"hasAssumptions", !file_.system->signature().assumptions.empty()},
            {"isPartial", diagram.cut_short.has_value()}};
  }

  const CheckedFile& file_;
  const Illustration& shown_;
  const std::atomic<bool>& stop_;
};

}  // namespace

json::object page_data(const CheckedFile& file, const Illustration& shown, const std::atomic<bool>& stop) {
  return PageData(file, shown, stop).build();
}

}  // namespace vervet
