// GraphWalker models as they were drawn, from any number of files, and how they join through shared states.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/source.hpp"

namespace vervet::graphwalker {

/// A model, a vertex or an edge.
struct Element {
  std::string id;
  std::string name;
  Span span;
  size_t model = 0;
  std::vector<std::string> actions;
  std::vector<std::string> requirements;
  bool blocked = false;
  /// What we call it, which is different for each of its kind.
  std::string title;
};

struct DrawnModel : Element {
  std::string start_id;
};

struct Vertex : Element {
  std::string shared_state;
};

struct DrawnEdge : Element {
  std::optional<size_t> source;
  size_t target = 0;
  std::string guard;
};

struct Drawing {
  std::vector<DrawnModel> models;
  std::vector<Vertex> vertices;
  std::vector<DrawnEdge> edges;
  std::vector<Diagnostic> warnings;
  /// Whether some counter of the model that it became stops short of its true value.
  bool has_capped_counters = false;
  /// The furthest from zero that a counter with a bound may go there, or 0.
  int64_t widest_bound = 0;
  /// Whether a script there might read an unset variable, divide by zero or overflow.
  bool may_fail = false;
  /// For walks: the edges that none can take, as far as that shows without a search of every state.
  std::vector<bool> is_dead;

  // These are set by `finish`.
  /// Exactly one of the two.
  std::optional<size_t> start_vertex;
  std::optional<size_t> start_edge;
  /// The vertices between which a walk may jump. Each is in one group, most of them alone.
  std::vector<std::vector<size_t>> groups;
  std::vector<size_t> group_of;
  /// For each group, whether a path leads there if guards are ignored.
  std::vector<bool> is_on_a_path;

  /// Once every file is read: drops what is blocked, gives titles, joins the models and finds the start.
  /// Throws InputError if there is none.
  void finish(const std::string& start_element);

  /// The vertices that a walk visits to get from one of a group to another. A jump always changes the model.
  std::vector<size_t> jump(size_t from, size_t to) const;
  /// Why no walk could take the edge even if every guard were true, if that is so.
  std::optional<std::string> why_no_path(size_t edge) const;
};

/// These add a file's models to the drawing, and throw InputError.
void read_json(const SourceFile& file, Drawing& drawing);
void read_graphml(const SourceFile& file, Drawing& drawing);

/// The vertices of one model by their ids.
class VertexIds {
 public:
  /// Throws InputError if the id is taken.
  void add(Vertex vertex, Drawing& drawing);
  std::optional<size_t> find(const std::string& id) const;
  /// Throws InputError if the edge's target is no vertex.
  size_t target_of(const DrawnEdge& edge, const std::string& id) const;

 private:
  std::map<std::string, size_t> indices_;
};

}  // namespace vervet::graphwalker
