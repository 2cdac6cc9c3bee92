// GraphWalker's JSON format. Unknown keys are tolerated, as editors add their own, but not a key that looks like a slip
// for one that matters: the guard or the actions under it would be dropped.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <filesystem>

#include "frontend/graphwalker/drawing.hpp"
#include "support/text.hpp"

namespace vervet::graphwalker {
namespace {

namespace json = boost::json;

using Keys = std::vector<std::string>;

json::value parse_json(std::string_view text, const SourceFile& file) {
  json::parse_options tolerant;
  tolerant.max_depth = 200;
  tolerant.allow_comments = true;
  tolerant.allow_trailing_commas = true;
  json::stream_parser parser({}, tolerant);
  json::error_code error;
  // After a broken comment, Boost 1.81 says that it has read more than there is.
  const auto read = static_cast<uint32_t>(std::min(parser.write(text, error), file.text().size()));
  if (!error) parser.finish(error);
  if (error) throw InputError(file.locate(read), "this is not valid JSON: " + error.message());
  return parser.release();
}

/// Boost.JSON keeps no positions. So each string of a valid document, keys too, is made to begin with its own offset.
std::string with_offsets(std::string_view text) {
  std::string marked;
  for (size_t at = 0; at < text.size();) {
    size_t end = at + 1;
    if (text[at] == '"') {
      marked += fmt::format("\"{} ", ++at);
      while (text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
      ++end;
    } else if (text[at] == '/') {
      const bool is_block = text[end] == '*';
      end = std::min(text.size(), text.find(is_block ? "*/" : "\n", at + 2)) + (is_block ? 2 : 0);
    }
    marked += text.substr(at, end - at);
    at = end;
  }
  return marked;
}

std::string_view without_offset(std::string_view marked) { return marked.substr(marked.find(' ') + 1); }

/// A key and its value. Both are empty where an object lacks the key.
struct Field {
  std::string name;
  Span span;
  const json::value* value = nullptr;
};

class JsonReader {
 public:
  JsonReader(const SourceFile& file, Drawing& drawing) : file_(file), drawing_(drawing) {}

  void read(const json::value& whole) {
    const json::array& models = list(find(object(whole, "a GraphWalker file", {&file_}), "models"));
    if (models.empty()) throw InputError(Location{file_.path()}, "this is no GraphWalker model: it has no \"models\"");
    for (const json::value& model : models) read_model(object(model, "a model", {&file_}));
  }

 private:
  using Object = std::vector<Field>;

  Span span_of(std::string_view marked) const {
    const auto begin = static_cast<uint32_t>(std::stoul(std::string(marked.substr(0, marked.find(' ')))));
    return {&file_, begin, begin + static_cast<uint32_t>(without_offset(marked).size())};
  }

  Object object(const json::value& value, std::string_view what, const Span& near) const {
    if (!value.is_object()) throw InputError(near.location(), fmt::format("{} must be a JSON object", what));
    Object fields;
    for (const auto& [key, own] : value.get_object()) {
      const Span inside_quotes = span_of(key);
      const Span span{&file_, inside_quotes.begin - 1, inside_quotes.end + 1};
      if (!own.is_null()) fields.push_back({std::string(without_offset(key)), span, &own});
    }
    return fields;
  }

  /// As in GraphWalker, the last of two equal keys counts.
  static Field find(const Object& fields, std::string_view name) {
    const auto found = std::find_if(fields.rbegin(), fields.rend(), [&](const Field& own) { return own.name == name; });
    return found == fields.rend() ? Field{} : *found;
  }

  const json::array& list(const Field& field) const {
    if (field.value == nullptr) return no_items_;
    if (field.value->is_array()) return field.value->get_array();
    throw InputError(field.span.location(), fmt::format("\"{}\" must be a list", field.name));
  }

  static std::string text(const Field& field) {
    if (field.value == nullptr || field.value->is_null()) return {};
    if (field.value->is_structured())
      throw InputError(field.span.location(), fmt::format("\"{}\" must be text", field.name));
    return field.value->is_string() ? std::string(without_offset(field.value->get_string())) : serialize(*field.value);
  }

  ScriptText script(const Field& field) const {
    const std::string code = boost::trim_copy(text(field));
    if (code.empty()) return {};
    const Location where = (field.value->is_string() ? span_of(field.value->get_string()) : field.span).location();
    return {code, where.line, where.column, code.find(global_prefix) != std::string::npos};
  }

  std::vector<ScriptText> scripts(const Field& field) const {
    std::vector<ScriptText> all;
    for (const json::value& item : list(field)) all.push_back(script({field.name, field.span, &item}));
    std::erase_if(all, [](const ScriptText& own) { return own.text.empty(); });
    return all;
  }

  static bool is_blank(const json::value& value) {
    if (value.is_array()) return std::ranges::all_of(value.get_array(), is_blank);
    return value.is_string() ? without_offset(value.get_string()).empty() : value == json::value(false);
  }

  /// Refuses a key that is nearly one of the `known` keys, or is one that has no meaning here.
  static void refuse_slips(const Object& fields, const Keys& known, std::string_view owner) {
    const Keys misplaced{"guard", "condition", "sharedState", "shared", std::string(test_values_key)};
    for (const Field& field : fields) {
      if (std::ranges::count(known, field.name) > 0 || is_blank(*field.value)) continue;
      const std::string hint = suggest(field.name, known);
      if (hint.empty() && std::ranges::count(misplaced, field.name) == 0) continue;
      throw InputError(field.span.location(),
                       fmt::format("GraphWalker knows no key \"{}\" in {}, and would ignore it", field.name, owner),
                       hint);
    }
  }

  /// Properties are an object, or a list of objects.
  void read_properties(const json::value& properties, Element& element) const {
    if (properties.is_array()) {
      for (const json::value& item : properties.get_array()) read_properties(item, element);
    }
    if (!properties.is_object()) return;
    for (const Field& field : object(properties, "", {})) {
      if (field.name == "blocked" && !field.value->is_structured()) element.blocked |= text(field) == "true";
      if (field.name == test_values_key) {
        element.test_values.push_back(script(field));
        // Each assignment here names its own scope.
        element.test_values.back().is_global = false;
      }
    }
  }

  Element element(const Object& fields, Keys known, std::string_view what) const {
    known.insert(known.end(), {"actions", "requirements", "properties"});
    // Short keys resemble many others, such as "uid", so they are suspected only where they are missing.
    for (const char* key : {"id", "name"}) {
      if (find(fields, key).value == nullptr) known.emplace_back(key);
    }
    refuse_slips(fields, known, what);
    const Field id = find(fields, "id");
    const Span span = id.value != nullptr ? id.span : fields.empty() ? Span{&file_} : fields[0].span;
    Element element{text(id), text(find(fields, "name")), span, model_, scripts(find(fields, "actions"))};
    for (ScriptText& tag : scripts(find(fields, "requirements"))) element.requirements.push_back(std::move(tag.text));
    if (const json::value* properties = find(fields, "properties").value) read_properties(*properties, element);
    return element;
  }

  void read_model(const Object& fields) {
    model_ = drawing_.models.size();
    DrawnModel& model = drawing_.models.emplace_back(DrawnModel{
        element(fields, {"startElementId", "vertices", "edges"}, "a model"), text(find(fields, "startElementId"))});
    if (model.name.empty()) model.name = std::filesystem::path(file_.path()).stem().string();
    VertexIds ids;
    for (const json::value& item : list(find(fields, "vertices"))) {
      const Object vertex = object(item, "a vertex", model.span);
      ids.add({element(vertex, {"sharedState"}, "a vertex"), text(find(vertex, "sharedState"))}, drawing_);
    }
    for (const json::value& item : list(find(fields, "edges"))) read_edge(object(item, "an edge", model.span), ids);
  }

  void read_edge(const Object& fields, const VertexIds& ids) {
    DrawnEdge edge{element(fields, {"sourceVertexId", "targetVertexId", "guard"}, "an edge")};
    edge.guard = script(find(fields, "guard"));
    if (const json::value* weight = find(fields, "weight").value)
      edge.weight = read_weight(weight->is_string() ? std::string(weight->get_string()) : serialize(*weight));
    edge.target = ids.target_of(edge, text(find(fields, "targetVertexId")));
    const std::string source = text(find(fields, "sourceVertexId"));
    if (!source.empty()) edge.source = ids.find(source);
    if (!source.empty() && !edge.source && edge.id != drawing_.models[model_].start_id) {
      drawing_.warnings.emplace_back(edge.span.location(),
                                     fmt::format("this edge's source, '{}', is no vertex of its model", source));
    }
    drawing_.edges.push_back(std::move(edge));
  }

  const SourceFile& file_;
  Drawing& drawing_;
  size_t model_ = 0;
  json::array no_items_;
};

}  // namespace

void read_json(const SourceFile& file, Drawing& drawing) {
  // The first reading finds any error, at its true place.
  parse_json(file.text(), file);
  JsonReader(file, drawing).read(parse_json(with_offsets(file.text()), file));
}

}  // namespace vervet::graphwalker
