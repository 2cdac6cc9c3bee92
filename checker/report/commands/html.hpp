// One page that needs nothing else: verdicts, diagrams, traces to step through, and machines to play by hand.
#pragma once

#include <map>

#include "report/commands/check_report.hpp"
#include "search/diagram.hpp"

namespace vervet {

/// What a page shows of a model beside its verdicts.
struct Illustration {
  std::vector<const SourceFile*> sources;
  /// Maps the file and first line of each action and function to its last line.
  std::map<std::pair<std::string, uint32_t>, uint32_t> last_lines;
  /// The functions that are called, by name.
  std::vector<std::pair<std::string, Location>> functions;
  /// The whole state graph, if it is small enough to play by hand.
  std::optional<Diagram> machine;
  std::unique_ptr<Projection> projection;
  std::optional<Diagram> picture;
  /// The picture as Graphviz laid it out, unless it is too large. Its ids start with `id_prefix`.
  std::string svg;
  std::string id_prefix;
  /// What the picture shows, or why there is none.
  std::string caption;
};

/// There is an illustration for each file. A file without properties is shown without a verdict. Past the time
/// limit, a state whose view is slow to work out is not marked in the diagram.
void write_html(std::ostream& out, const CheckReport& report, std::span<const Illustration> illustrations,
                Limits limits);

}  // namespace vervet
