#include "report/commands/illustration.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "ir/suggested_view.hpp"
#include "report/commands/diagram_text.hpp"
#include "report/commands/graphviz.hpp"
#include "support/text.hpp"

namespace vervet {
namespace {

constexpr DiagramSize largest_to_play{2000, 20'000};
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

Illustration sources_and_states(const codegen::CompiledModel& system, size_t index, const Limits& limits) {
  Illustration shown{.id_prefix = fmt::format("m{}", index)};
  for (const SourceFile& source : system.model().sources) {
    if (source.path() != "--view") shown.sources.push_back(&source);
  }
  for (const ir::Action& action : system.model().actions) {
    const Location first = action.effect->span.location();
    const Span& body = action.effect->body->span;
    if (body.file != nullptr && body.file == action.effect->span.file)
      shown.last_lines[{first.file, first.line}] = std::max(first.line, body.file->locate(body.end).line);
  }
  Diagram whole = diagram_of(system, nullptr, largest_to_play, limits_for_search(limits));
  if (!whole.is_too_large && !whole.cut_short) shown.machine = std::move(whole);
  return shown;
}

void add_picture(Illustration& shown, Diagram picture, const std::string& view, Budget& budget) {
  std::ostringstream dot;
  write_dot_for_page(dot, picture, shown.id_prefix);
  shown.svg = run_graphviz(dot.str(), budget);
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
  const bool is_small = shown.machine && shown.machine->nodes.size() <= largest_without_view.nodes &&
                        shown.machine->arrows.size() <= largest_without_view.arrows;
  if (view.empty() && !is_small) {
    view = ir::suggest_view(model);
    search_limits.max_states = std::min(limits.max_states.value_or(UINT64_MAX), most_states_for_suggested_view);
  }
  try {
    budget.throw_if_stopped();
    if (!view.empty()) shown.projection = system.projection(view);
    Diagram picture = diagram_of(system, shown.projection.get(), largest_on_a_page, search_limits);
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
