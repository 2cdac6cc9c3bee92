#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "cli/output.hpp"
#include "ir/suggested_view.hpp"
#include "report/commands/diagram_text.hpp"
#include "report/commands/illustration.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

DiagramSize largest_from(const Arguments& arguments) {
  constexpr size_t arrows_per_node = largest_diagram.arrows / largest_diagram.nodes;
  const size_t nodes = arguments.max_nodes.value_or(largest_diagram.nodes);
  return {nodes, std::max(nodes * arrows_per_node, largest_diagram.arrows)};
}

int refuse_as_too_large(ir::Model& model, const Arguments& arguments, const std::string& reason,
                        const std::string& other_cure) {
  const std::string view = ir::view_text(ir::suggest_view(model));
  print_errors(
      InputError(Location{arguments.files[0]}, "this graph is too large " + reason,
                 fmt::format("group its states with a {}view, as in --view '{}', or {}",
                             model.view.empty() ? "" : "coarser ", view.empty() ? "EXPR, …" : view, other_cure)));
  return exit_code(Result::Incomplete);
}

/// Also warns of whatever the diagram leaves out.
Result result_of(const Diagram& diagram) {
  Result result = diagram.nodes.empty() ? Result::Vacuous : Result::Holds;
  const auto warn = [&](const Location& where, const std::string& message) {
    print_warning({where, message});
    result = Result::Incomplete;
  };
  if (diagram.cut_short) warn({}, "states are missing from the graph: " + *diagram.cut_short);
  for (const Diagram::Node& node : diagram.nodes) {
    if (node.fault)
      warn(node.fault->where,
           (node.fault->is_cut ? "the graph ends at a bound: " : "the graph ends at an error: ") + node.fault->message);
  }
  if (result == Result::Vacuous) print_warning({Location{}, "the graph is empty: there is no initial state"});
  return result;
}

/// History would multiply the states, so it is left out unless the view asks for it.
std::shared_ptr<ir::Model> load_for_graph(const Arguments& arguments) {
  ir::LoadOptions request = request_for(arguments.files, arguments);
  request.warns_of_dead_code = false;
  std::unique_ptr<ir::Model> model = load_model(request);
  const auto reads_history = [](const ir::Function* part) {
    return std::ranges::any_of(part->reads, &ir::Variable::history);
  };
  if (std::ranges::none_of(model->view, reads_history)) ir::keep_only_the_machine(*model);
  return model;
}

int run_graph(const Arguments& arguments) {
  const Output output(arguments);
  const DiagramSize largest = largest_from(arguments);
  const Limits limits = limits_from(arguments);
  const std::shared_ptr<ir::Model> model = load_for_graph(arguments);
  const std::shared_ptr<codegen::CompiledModel> system = codegen::compile_within(model, limits);
  const std::unique_ptr<Projection> projection = model->view.empty() ? nullptr : system->projection(model->view);
  Diagram diagram = diagram_of(*system, projection.get(), largest, limits);
  if (diagram.is_too_large) {
    const std::string most =
        diagram.nodes.size() > largest.nodes ? counted(largest.nodes, "node") : counted(largest.arrows, "edge");
    return refuse_as_too_large(*model, arguments, "to show: it has more than " + most, "raise --max-nodes");
  }
  throw_if_set(limits.interrupt);
  const Result result = result_of(diagram);
  Conditions conditions = conditions_of(arguments);
  conditions.state_assumptions(system->signature().assumptions);
  if (arguments.format == Format::Html) {
    const Illustration shown = illustrate_graph(*system, std::move(diagram), limits_for_report(limits));
    const CheckReport page{{{.path = join(arguments.files), .system = system}}, conditions};
    output.write([&](std::ostream& out) { write_html(out, page, {&shown, 1}, limits_for_report(limits)); });
  } else if (arguments.format == Format::Mermaid) {
    const std::string chart = mermaid_chart(diagram, conditions);
    if (const auto excess = excess_for_mermaid(diagram, chart))
      return refuse_as_too_large(*model, arguments, "for Mermaid: it has " + *excess, "use --format dot");
    output.write([&](std::ostream& out) { out << chart; });
  } else {
    output.write([&](std::ostream& out) { write_dot(out, diagram, conditions); });
  }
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
      joined(
          {{format_option({Format::Dot, Format::Mermaid, Format::Html}, "the form of the picture"),
            output_option(),
            {"view", text(&Arguments::view, "'EXPR, ...'"), "draw the states in which these are equal as one node"},
            {"max-nodes", number(&Arguments::max_nodes, 1, UINT32_MAX / 2), "refuse a larger graph (default: 2,000)"}},
           limit_options(),
           model_options()}),
      run_graph};
}

}  // namespace vervet::cli
