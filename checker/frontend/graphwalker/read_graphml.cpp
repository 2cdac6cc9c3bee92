// yEd's GraphML. A file is one model, named after it, and all that the model says is in its labels.
#include <fmt/core.h>

#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <pugixml.hpp>
#include <set>

#include "frontend/graphwalker/drawing.hpp"
#include "frontend/graphwalker/label.hpp"
#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

class GraphmlReader {
 public:
  GraphmlReader(const SourceFile& file, Drawing& drawing)
      : file_(file), drawing_(drawing), model_(drawing.models.size()) {}

  void read(const pugi::xml_document& document) {
    if (!document.child("graphml")) throw InputError(Location{file_.path()}, "this is no GraphML: it has no <graphml>");
    drawing_.models.push_back(
        {{.name = std::filesystem::path(file_.path()).stem().string(), .span = {&file_}, .model = model_}});
    for (const pugi::xpath_node& node : sorted(document.select_nodes("//graph/node[not(graph)]")))
      read_node(node.node());
    for (const pugi::xpath_node& edge : sorted(document.select_nodes("//graph/edge"))) read_edge(edge.node());
  }

 private:
  static pugi::xpath_node_set sorted(pugi::xpath_node_set nodes) {
    nodes.sort();
    return nodes;
  }

  Span span_of(const pugi::xml_node& node) const {
    const auto offset = static_cast<uint32_t>(node.offset_debug());
    return {&file_, offset - 1, offset};
  }

  /// yEd may give an element several labels.
  Label label_of(const pugi::xml_node& node) const {
    std::string text;
    Location origin;
    for (const pugi::xpath_node& label : node.select_nodes(labels_)) {
      const pugi::xml_text own = label.node().text();
      if (own.empty()) continue;
      if (text.empty()) origin = file_.locate(static_cast<uint32_t>(own.data().offset_debug()));
      text += replace_invalid_bytes(own.get()) + '\n';
    }
    return parse_label(text, span_of(node), origin);
  }

  Element element(const pugi::xml_node& node, const Label& label) {
    std::vector<ScriptText>& model_actions = drawing_.models[model_].actions;
    model_actions.insert(model_actions.end(), label.model_actions.begin(), label.model_actions.end());
    return {node.attribute("id").value(), label.name,   span_of(node), model_, label.actions, label.test_values,
            label.requirements,           label.blocked};
  }

  void read_node(const pugi::xml_node& node) {
    if (!node.select_node(notes_).node().empty()) {
      note_ids_.insert(node.attribute("id").value());
      return;
    }
    const Label label = label_of(node);
    Vertex vertex{element(node, label), label.shared_state};
    if (!label.guard.text.empty())
      throw InputError(vertex.span.location(),
                       fmt::format("the vertex {} has a guard, and only an edge can", label.name));
    if (!boost::iequals(label.name, "start")) return ids_.add(std::move(vertex), drawing_);
    if (start_node_) throw InputError(vertex.span.location(), "this is a second node that is labelled Start");
    start_node_ = vertex.id;
  }

  void read_edge(const pugi::xml_node& node) {
    const std::string source = node.attribute("source").value();
    const std::string target = node.attribute("target").value();
    // A line to or from a note only shows what the note is about.
    if (note_ids_.contains(source) || note_ids_.contains(target)) return;
    const Label label = label_of(node);
    DrawnEdge edge{element(node, label)};
    const auto refuse = [&](const std::string& why) { throw InputError(edge.span.location(), why); };
    if (target == start_node_) refuse("this edge leads to the Start node, which no walk can visit");
    if (edge.id.empty()) edge.id = fmt::format("e{}", drawing_.edges.size());
    edge.guard = label.guard;
    edge.weight = label.weight;
    edge.target = ids_.target_of(edge, target);
    edge.source = ids_.find(source);
    if (source != start_node_ && !edge.source) refuse(fmt::format("this edge leaves '{}', which is no vertex", source));
    if (std::string& start = drawing_.models[model_].start_id; source == start_node_ && !edge.blocked) {
      if (!start.empty()) refuse("this is a second edge that leaves the Start node, which may have only one");
      start = edge.id;
    }
    drawing_.edges.push_back(std::move(edge));
  }

  const SourceFile& file_;
  Drawing& drawing_;
  size_t model_;
  VertexIds ids_;
  std::set<std::string> note_ids_;
  std::optional<std::string> start_node_;
  pugi::xpath_query labels_{"data/*/*[local-name() = 'NodeLabel' or local-name() = 'EdgeLabel']"};
  pugi::xpath_query notes_{"data/*[local-name() = 'UMLNoteNode']"};
};

}  // namespace

void read_graphml(const SourceFile& file, Drawing& drawing) {
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(file.text().data(), file.text().size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) {
    throw InputError(file.locate(static_cast<uint32_t>(parsed.offset)),
                     fmt::format("this is not valid XML: {}", parsed.description()));
  }
  GraphmlReader(file, drawing).read(document);
}

}  // namespace vervet::graphwalker
