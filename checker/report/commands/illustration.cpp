#include "report/commands/illustration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "ir/suggested_view.hpp"
#include "report/commands/diagram_text.hpp"
#include "report/commands/graphviz.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

/// Graphviz takes many seconds for a larger diagram, and nobody can read the result.
constexpr DiagramSize largest_to_lay_out{300, 3000};
/// A check's page shows a machine of this size whole, and a larger one through a view.
constexpr DiagramSize largest_without_view{100, 600};
constexpr uint64_t most_states_for_suggested_view = 2'000'000;

/// There are at most two searches, and they leave a third of the time to Graphviz.
Limits limits_for_search(Limits limits) {
  if (limits.timeout_seconds) *limits.timeout_seconds /= 3;
  return limits;
}

Limits without_progress(Limits limits) {
  limits.on_progress = nullptr;
  return limits;
}

bool fits_in(const Diagram& diagram, DiagramSize size) {
  return diagram.nodes.size() <= size.nodes && diagram.arrows.size() <= size.arrows;
}

Illustration sources_and_states(const codegen::CompiledModel& system, size_t index, const Limits& limits) {
  Illustration shown{.id_prefix = fmt::format("m{}", index)};
  for (const SourceFile& source : system.model().sources) {
    if (source.path() != "--view") shown.sources.push_back(&source);
  }
  const auto add_lines = [&](const ir::Function& function) {
    const Location first = function.span.location();
    const Span& body = function.body->span;
    if (body.file != nullptr && body.file == function.span.file)
      shown.last_lines[{first.file, first.line}] = std::max(first.line, body.file->locate(body.end).line);
  };
  std::vector<const ir::Function*> called;
  for (const ir::Action& action : system.model().actions) add_lines(*action.effect);
  for (const ir::Function& function : system.model().functions) {
    if (function.body != nullptr) ir::add_callees(*function.body, called);
  }
  for (const ir::Action& action : system.model().actions) {
    if (action.guard != nullptr) ir::add_callees(*action.guard, called);
  }
  const std::set<const ir::Function*> is_called(called.begin(), called.end());
  for (const ir::Function& function : system.model().functions) {
    if (function.body == nullptr || !is_called.contains(&function)) continue;
    shown.functions.emplace_back(function.name, function.span.location());
    add_lines(function);
  }
  Diagram whole = diagram_of(system, nullptr, largest_diagram, limits_for_search(limits));
  if (!whole.is_too_large && !whole.cut_short) shown.machine = std::move(whole);
  return shown;
}

void add_picture(Illustration& shown, Diagram picture, const std::string& view, Budget& budget) {
  if (fits_in(picture, largest_to_lay_out)) {
    std::ostringstream dot;
    write_dot_for_page(dot, picture, shown.id_prefix);
    shown.svg = run_graphviz(dot.str(), budget);
  }
  shown.caption = fmt::format("{}{}. A double border marks a start.{}", counted(picture.states, "state"),
                              view.empty() ? "" : ", grouped by " + view,
                              picture.cut_short ? " There are more: " + *picture.cut_short + "." : "");
  shown.picture = std::move(picture);
}

}  // namespace

Illustration illustrate_graph(const codegen::CompiledModel& system, Diagram diagram, const Limits& limits) {
  Budget budget(without_progress(limits));
  Illustration shown = sources_and_states(system, 0, limits);
  add_picture(shown, std::move(diagram), ir::view_text(system.model().view), budget);
  return shown;
}

Illustration illustrate_check(const codegen::CompiledModel& system, ir::Model& model, size_t index,
                              const Limits& limits, const std::function<void(const Diagnostic&)>& warn) {
  Budget budget(without_progress(limits));
  Illustration shown = sources_and_states(system, index, limits);
  Limits search_limits = limits_for_search(limits);
  std::vector<const ir::Function*> view = model.view;
  const bool is_small = shown.machine && fits_in(*shown.machine, largest_without_view);
  if (view.empty() && !is_small) {
    view = ir::suggest_view(model);
    search_limits.max_states = std::min(limits.max_states.value_or(UINT64_MAX), most_states_for_suggested_view);
  }
  try {
    budget.throw_if_stopped();
    if (!view.empty()) shown.projection = system.projection(view);
    Diagram picture = diagram_of(system, shown.projection.get(), largest_diagram, search_limits);
    if (picture.is_too_large) {
      shown.caption = "This machine is too large to show. --view 'EXPR, …' groups its states by a few values.";
    } else {
      add_picture(shown, std::move(picture), ir::view_text(view), budget);
    }
  } catch (const InputError& error) {
    shown.caption = "There is no diagram: " + one_line(error.diagnostics().at(0));
    warn(error.diagnostics()[0]);
  } catch (const Stopped&) {
    shown.caption = "There is no diagram: " + budget.why_stopped() + ".";
  } catch (const std::bad_alloc&) {
    shown.caption = "There is no diagram: " + budget.why_out_of_memory() + ".";
  }
  return shown;
}

}  // namespace vervet
