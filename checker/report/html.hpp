// One page that needs nothing else: verdicts, diagrams, traces to step through, and machines to play by hand.
#pragma once

#include <map>

#include "report/checked_file.hpp"
#include "search/diagram.hpp"

namespace vervet {

/// What a page shows of a model beside its verdicts.
struct Illustration {
  std::vector<const SourceFile*> sources;
  /// For the first line of each action, its last.
  std::map<std::pair<std::string, uint32_t>, uint32_t> last_lines;
  /// Every state, where there are few enough to play with.
  std::optional<Diagram> machine;
  std::unique_ptr<Projection> projection;
  std::optional<Diagram> picture;
  /// The picture as Graphviz laid it out, and what its ids start with.
  std::string svg;
  std::string id_prefix;
  /// What the picture shows, or why there is none.
  std::string caption;
};

/// There is an illustration for each file. A file without properties is shown without a verdict.
void write_html(std::ostream& out, CheckedFiles files, std::span<const Illustration> illustrations);

}  // namespace vervet
