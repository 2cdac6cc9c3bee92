// GraphWalker's JSON format, as tolerantly as GraphWalker reads it.
#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/json/serialize.hpp>
#include <boost/json/stream_parser.hpp>
#include <deque>
#include <filesystem>

#include "frontend/graphwalker/drawing.hpp"

namespace vervet::graphwalker {
namespace {

namespace json = boost::json;

json::value parse(const SourceFile& file) {
  json::parse_options tolerant;
  tolerant.max_depth = 200;
  tolerant.allow_comments = true;
  tolerant.allow_trailing_commas = true;
  json::stream_parser parser({}, tolerant);
  json::error_code error;
  // After a broken comment, Boost 1.81 says that it has read more than there is.
  const auto read = static_cast<uint32_t>(std::min(parser.write(file.text(), error), file.text().size()));
  if (!error) parser.finish(error);
  if (error) throw InputError(file.locate(read), "this is not valid JSON: " + error.message());
  return parser.release();
}

bool says_blocked(const json::value& properties) {
  if (const json::array* list = properties.if_array()) return std::ranges::any_of(*list, says_blocked);
  const json::value* flag = properties.is_object() ? properties.get_object().if_contains("blocked") : nullptr;
  return flag != nullptr && (*flag == json::value(true) || *flag == json::value("true"));
}

class JsonReader {
 public:
  JsonReader(const SourceFile& file, Drawing& drawing) : file_(file), drawing_(drawing), here_{&file} { index_ids(); }

  void read(const json::value& whole) {
    const json::array& models = list(object(whole, "a GraphWalker file"), "models");
    if (models.empty()) {
      throw InputError(Location{file_.path()}, "this is no GraphWalker model: it has no \"models\"");
    }
    for (const json::value& model : models) read_model(object(model, "a model"));
  }

 private:
  /// The parser keeps no positions, so an element's place is where its id is written.
  void index_ids() {
    const std::string_view text = file_.text();
    constexpr std::string_view key = "\"id\"";
    for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
      const size_t begin = std::min(text.size(), text.find_first_not_of(" \t\n:\"", at + key.size()));
      const std::string_view id = text.substr(begin, text.find_first_of("\",}\n", begin) - begin);
      places_[id].push_back({&file_, static_cast<uint32_t>(at), static_cast<uint32_t>(begin + id.size())});
    }
  }

  [[noreturn]] void refuse(std::string_view what, std::string_view kind) const {
    throw InputError(here_.location(), fmt::format("{} must be {}", what, kind));
  }

  const json::object& object(const json::value& value, std::string_view what) const {
    if (!value.is_object()) refuse(what, "a JSON object");
    return value.get_object();
  }

  const json::array& list(const json::object& owner, std::string_view key) const {
    const json::value* value = owner.if_contains(key);
    if (value == nullptr || value->is_null()) return nothing_;
    if (!value->is_array()) refuse(fmt::format("\"{}\"", key), "a list");
    return value->get_array();
  }

  std::string text_of(const json::value* value, std::string_view key) const {
    if (value == nullptr || value->is_null()) return {};
    if (value->is_structured()) refuse(fmt::format("\"{}\"", key), "text");
    return value->is_string() ? std::string(value->get_string()) : serialize(*value);
  }
  std::string text(const json::object& owner, std::string_view key) const {
    return text_of(owner.if_contains(key), key);
  }

  std::vector<std::string> texts(const json::object& owner, std::string_view key) const {
    std::vector<std::string> all;
    for (const json::value& item : list(owner, key)) all.push_back(boost::trim_copy(text_of(&item, key)));
    std::erase(all, "");
    return all;
  }

  Element element(const json::object& fields, size_t model) {
    const std::string id = text(fields, "id");
    if (const auto found = places_.find(id); found != places_.end() && !found->second.empty()) {
      here_ = found->second.front();
      found->second.pop_front();
    }
    const json::value* properties = fields.if_contains("properties");
    return {id,
            text(fields, "name"),
            here_,
            model,
            texts(fields, "actions"),
            texts(fields, "requirements"),
            properties != nullptr && says_blocked(*properties)};
  }

  void read_model(const json::object& fields) {
    const size_t index = drawing_.models.size();
    DrawnModel model{element(fields, index), text(fields, "startElementId")};
    if (model.name.empty()) model.name = std::filesystem::path(file_.path()).stem().string();
    drawing_.models.push_back(std::move(model));
    VertexIds ids;
    for (const json::value& item : list(fields, "vertices")) {
      const json::object& vertex = object(item, "a vertex");
      ids.add({element(vertex, index), text(vertex, "sharedState")}, drawing_);
    }
    for (const json::value& item : list(fields, "edges")) {
      const json::object& drawn = object(item, "an edge");
      DrawnEdge edge{element(drawn, index)};
      edge.guard = boost::trim_copy(text(drawn, "guard"));
      edge.target = ids.target_of(edge, text(drawn, "targetVertexId"));
      const std::string source = text(drawn, "sourceVertexId");
      if (!source.empty()) edge.source = ids.find(source);
      if (!source.empty() && !edge.source && edge.id != drawing_.models[index].start_id) {
        drawing_.warnings.emplace_back(here_.location(),
                                       fmt::format("this edge's source, '{}', is no vertex of its model", source));
      }
      drawing_.edges.push_back(std::move(edge));
    }
  }

  const SourceFile& file_;
  Drawing& drawing_;
  std::map<std::string_view, std::deque<Span>> places_;
  /// The place of the element that was read last.
  Span here_;
  json::array nothing_;
};

}  // namespace

void read_json(const SourceFile& file, Drawing& drawing) { JsonReader(file, drawing).read(parse(file)); }

}  // namespace vervet::graphwalker
