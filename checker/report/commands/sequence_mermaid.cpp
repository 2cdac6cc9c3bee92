#include "report/commands/sequence_mermaid.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/commands/diagram_text.hpp"
#include "report/commands/sequence_diagram.hpp"

namespace vervet {
namespace {

std::string sequence_heading(const std::string& title) { return mermaid_title(title) + "sequenceDiagram\n"; }

std::string sequence_chart(const SequenceDiagram& diagram, const std::string& title) {
  std::string chart = sequence_heading(title);
  for (size_t lane = 0; lane < diagram.lanes.size(); ++lane)
    chart += fmt::format("  participant p{} as {}\n", lane, mermaid_text(diagram.lanes[lane]));
  const auto note_over_all = [&](std::string_view text) {
    chart += fmt::format("  Note over p0,p{}: {}\n", diagram.lanes.size() - 1, text);
  };
  const size_t first = diagram.steps.front().position;
  const size_t last = diagram.steps.back().position;
  const bool has_loop = diagram.loop && *diagram.loop < last;
  for (const SequenceDiagram::Step& step : diagram.steps) {
    for (const SequenceDiagram::Message& message : step.received)
      chart += fmt::format("  p{}->>p{}: {}\n", message.from, message.to, mermaid_text(message.text));
    if (step.position == first)
      note_over_all(step.label);
    else
      chart += fmt::format("  Note over p{}: {}. {}{}\n", step.lane, step.position, mermaid_text(step.label),
                           step.has_failed ? " is an error" : "");
    for (const SequenceDiagram::Message& message : step.unreceived)
      chart += fmt::format("  p{}-->>p{}: {}\n", message.from, message.to, mermaid_text(message.text));
    if (has_loop && step.position == std::max(first, *diagram.loop))
      chart += fmt::format("  loop for ever, from step {}\n", *diagram.loop + 1);
  }
  if (has_loop) chart += "  end\n";
  if (diagram.loop == last) note_over_all("the run stops here");
  return chart;
}

}  // namespace

MermaidSequence mermaid_sequence(const System& system, const Trace& trace, const std::string& title) {
  constexpr size_t most_mermaid_steps = 200;
  for (size_t most_steps = most_mermaid_steps;; most_steps /= 2) {
    const SequenceDiagram diagram = sequence_diagram_of(system, trace, most_steps);
    std::string chart = sequence_chart(diagram, title);
    if (most_steps == 0 || chart.size() <= most_mermaid_characters) return {std::move(chart), diagram.is_informative};
  }
}

void write_mermaid(std::ostream& out, const CheckReport& report) {
  const std::string conditions = conditions_line(report.conditions);
  const auto titled = [&](const std::string& what) { return conditions.empty() ? what : what + "; " + conditions; };
  for (const bool wants_failure : {true, false}) {
    for (const CheckedFile& file : report.files) {
      for (const PropertyResult& property : file.result.properties) {
        const Trace* trace = trace_of(property.verdict);
        if (trace == nullptr || (wants_failure && property.outcome() != Result::Violated)) continue;
        const std::string title =
            fmt::format("{}: {} in {}", to_string(result_of(property.verdict)), property.heading.name, file.path);
        out << mermaid_sequence(*file.system, *trace, titled(title)).chart;
        return;
      }
    }
  }
  out << sequence_heading(titled(fmt::format("{}: {}", report.status(), report.tally())))
      << "  participant p0 as there is no run to show\n";
}

}  // namespace vervet
