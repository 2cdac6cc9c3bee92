#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/illustrating.hpp"
#include "cli/loading.hpp"
#include "cli/reporting.hpp"
#include "report/diagram_text.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

constexpr size_t most_nodes_as_text = 2000;
constexpr size_t arrows_per_node = 10;
/// Mermaid's own default, which code hosts keep.
constexpr size_t most_arrows_that_mermaid_draws = 500;

DiagramSize largest_from(const Arguments& arguments) {
  const size_t usual = arguments.format == Format::Html ? largest_on_a_page.nodes : most_nodes_as_text;
  const size_t nodes = arguments.max_nodes.value_or(usual);
  return {nodes, std::max(nodes, usual) * arrows_per_node};
}

InputError too_large(const ir::Model& model, const Diagram& diagram, DiagramSize largest, const Arguments& arguments) {
  const std::string view = names_of(suggest_view(model));
  const std::string example = !view.empty() ? fmt::format("--view '{}'", view) : "--view 'EXPR, …'";
  return {Location{arguments.files[0]},
          fmt::format("this graph is too large to draw: it has more than {}", diagram.nodes.size() > largest.nodes
                                                                                  ? counted(largest.nodes, "node")
                                                                                  : counted(largest.arrows, "edge")),
          fmt::format("fold it with a {}view, as in {}, or raise --max-nodes", model.view.empty() ? "" : "coarser ",
                      example)};
}

/// Says what the picture leaves out, if anything.
Result result_of(const Diagram& diagram) {
  Result result = diagram.nodes.empty() ? Result::Vacuous : Result::Holds;
  const auto warn = [&](const Location& where, const std::string& message) {
    print_warning({where, message});
    result = Result::Incomplete;
  };
  if (diagram.cut_short) warn({}, "states are missing from the graph: " + *diagram.cut_short);
  for (const Diagram::Node& node : diagram.nodes) {
    if (node.fault)
      warn(node.fault->where, (node.fault->at_bound ? "the graph ends at a bound: " : "the graph ends at an error: ") +
                                  node.fault->message);
  }
  if (result == Result::Vacuous) print_warning({Location{}, "the graph is empty: there is no initial state"});
  return result;
}

/// History would multiply the states, so it is left out unless the view asks for it.
std::unique_ptr<codegen::NativeSystem> load_for_graph(const Arguments& arguments) {
  ir::LoadOptions request = request_for(arguments.files, arguments);
  request.for_walks = true;
  std::unique_ptr<ir::Model> model = load_model(request);
  const auto reads_history = [](const ir::Function* part) {
    return std::ranges::any_of(part->reads, &ir::Variable::history);
  };
  if (std::ranges::none_of(model->view, reads_history)) ir::keep_only_the_machine(*model);
  return codegen::compile(std::move(model));
}

int run_graph(const Arguments& arguments) {
  const Output output(arguments);
  const Format format = arguments.format;
  const DiagramSize largest = largest_from(arguments);
  const Limits limits = limits_from(arguments);
  const std::shared_ptr<codegen::NativeSystem> system = load_for_graph(arguments);
  const ir::Model& model = system->model();
  const std::unique_ptr<Projection> projection = model.view.empty() ? nullptr : system->projection(model.view);
  Diagram diagram = diagram_of(*system, projection.get(), largest, limits);
  clear_progress();
  if (diagram.is_too_large) {
    print_errors(too_large(model, diagram, largest, arguments));
    return exit_code(Result::Incomplete);
  }
  if (*limits.interrupt) throw Stopped();
  const Result result = result_of(diagram);
  if (format == Format::Html) {
    Illustration shown = begin_illustration(*system, 0, limits);
    shown.picture = std::move(diagram);
    lay_out_picture(shown, arguments.view.value_or(""), limits);
    const CheckedFile file{.path = join(arguments.files), .system = system};
    output.write([&](std::ostream& out) { write_html(out, {&file, 1}, {&shown, 1}); });
    return exit_code(result);
  }
  if (format == Format::Mermaid && diagram.arrows.size() > most_arrows_that_mermaid_draws) {
    print_warning(
        {Location{},
         fmt::format("Mermaid draws at most {} edges unless it is told otherwise", most_arrows_that_mermaid_draws),
         "a --view folds the graph"});
  }
  output.write([&](std::ostream& out) { (format == Format::Dot ? write_dot : write_mermaid)(out, diagram); });
  return exit_code(result);
}

}  // namespace

Command graph_command() {
  return {
      "graph",
      "FILE",
      "draw the states and transitions",
      {"vervet graph models/microwave.vet --view 'mode, door_open' | dot -Tsvg > microwave.svg",
       "vervet graph models/jugs.vet --format html --output jugs.html"},
      joined({{format_option({Format::Dot, Format::Mermaid, Format::Html}, "the form of the picture"),
               output_option(),
               {"view", text(&Arguments::view, "'EXPR, ...'"), "draw the states in which these are equal as one node"},
               {"max-nodes", number(&Arguments::max_nodes, 1, UINT32_MAX / 2),
                "refuse a larger graph (default: 2,000, and 300 for html)"}},
              limit_options(),
              model_options()}),
      run_graph};
}

}  // namespace vervet::cli
