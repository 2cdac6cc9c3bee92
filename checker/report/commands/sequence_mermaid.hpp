// Writes runs as Mermaid's sequence diagrams.
#pragma once

#include "report/commands/check_report.hpp"

namespace vervet {

struct MermaidSequence {
  std::string chart;
  /// As in SequenceDiagram.
  bool is_informative = false;
};

/// A run that is too long for Mermaid loses its beginning.
MermaidSequence mermaid_sequence(const System& system, const Trace& trace, const std::string& title);
/// The run of the first property that fails, or else the first run of all. With no run, the chart has only the result.
void write_mermaid(std::ostream& out, const CheckReport& report);

}  // namespace vervet
