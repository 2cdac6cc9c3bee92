// GraphWalker models as they were drawn, from any number of files, and how they join through shared states.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/source.hpp"

namespace vervet::graphwalker {

/// A guard or an action, without the escapes of the file that holds it.
struct ScriptText {
  std::string text;
  /// Where it begins in that file.
  uint32_t line = 0;
  uint32_t column = 0;
  /// Whether it runs in the scope that all models share.
  bool is_global = false;
  /// The same text in one of the model's embedded sources. `Drawing::finish` sets this.
  Span span;
};

/// A script that mentions this anywhere runs wholly in the global scope.
inline constexpr std::string_view global_prefix = "global.";
/// The property, or the word in a label's comment, that says which values test code may give to variables.
inline constexpr std::string_view test_values_key = "testSets";

/// A model, a vertex or an edge.
struct Element {
  std::string id;
  std::string name;
  Span span;
  size_t model = 0;
  std::vector<ScriptText> actions;
  /// What test code may assign after the actions, as in `pages = 0..3`.
  std::vector<ScriptText> test_values;
  std::vector<std::string> requirements;
  bool blocked = false;
  /// The name that reports use. No other element of its kind has it.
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
  ScriptText guard;
  /// The chance that a random walk leaves the source by this edge, or 0 for an equal share of what the others leave.
  double weight = 0;
};

/// A weight only steers random walks, so text that is no chance counts as none.
double read_weight(std::string_view text);

/// Where a model begins: with an edge, or else at a vertex.
struct Start {
  std::optional<size_t> edge;
  /// The first vertex that is visited.
  size_t vertex = 0;
};

struct Drawing {
  std::vector<DrawnModel> models;
  std::vector<Vertex> vertices;
  std::vector<DrawnEdge> edges;
  std::vector<Diagnostic> warnings;

  // These are set by `finish`.
  /// Every walk begins with the first. It may go on to each of the others once, in this order, from anywhere.
  std::vector<Start> starts;
  /// The vertices between which a walk may jump. Each vertex is in one group, and most are alone in it.
  std::vector<std::vector<size_t>> groups;
  std::vector<size_t> group_of;
  /// For each group, whether a path leads there if guards are ignored.
  std::vector<bool> is_on_a_path;

  /// Once every file is read, this drops what is blocked, gives titles, joins the models and finds the starts. The
  /// scripts are copied to `embedded_sources`. Throws InputError if there is no start.
  void finish(const std::string& start_element, std::deque<SourceFile>& embedded_sources);

  const std::vector<size_t>& group_around(size_t vertex) const { return groups[group_of[vertex]]; }
  /// The index in `starts` of the start that is this edge, if there is one.
  std::optional<size_t> start_with(size_t edge) const;
  /// The vertices that a walk visits on a shortest way between two vertices of a group. A jump always changes the
  /// model, so the way between two vertices of one model leads through another.
  std::vector<size_t> jumps_between(size_t from, size_t to) const;
  /// For each edge, how often a monkey picks it. All have 1, unless some edge has a weight.
  std::vector<uint32_t> edge_weights() const;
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
