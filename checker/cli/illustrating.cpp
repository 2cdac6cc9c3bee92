#include "cli/illustrating.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "cli/console.hpp"
#include "cli/graphviz.hpp"
#include "ir/builder.hpp"
#include "report/diagram_text.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

constexpr DiagramSize largest_to_play{2000, 20'000};
/// What a check's page draws whole, and how far it goes for a picture that nobody asked for.
constexpr DiagramSize largest_unasked{100, 600};
constexpr uint64_t most_states_unasked = 2'000'000;

std::vector<const ir::Function*> readers_of(const std::vector<const ir::Variable*>& variables, ir::Model& model) {
  ir::Builder build(model);
  std::vector<const ir::Function*> readers;
  for (const ir::Variable* variable : variables)
    readers.push_back(build.returning(variable->name, build.read(variable, variable->span)));
  return readers;
}

}  // namespace

std::vector<const ir::Variable*> suggest_view(const ir::Model& model) {
  constexpr uint64_t most_nodes = 30;
  std::vector<const ir::Variable*> candidates(model.state.begin(), model.state.end());
  // An enum is mostly the mode of a machine, and a number its data.
  std::ranges::sort(candidates, {}, [](const ir::Variable* variable) {
    return std::tuple(!variable->type->is(ir::Type::Kind::Enum), !variable->type->is(ir::Type::Kind::Bool),
                      variable->offset);
  });
  std::vector<const ir::Variable*> chosen;
  uint64_t nodes = 1;
  for (const ir::Variable* variable : candidates) {
    const uint64_t count = variable->type->count;
    if (variable->history || count < 2 || count > most_nodes / nodes) continue;
    chosen.push_back(variable);
    nodes *= count;
  }
  return chosen;
}

std::string names_of(const std::vector<const ir::Variable*>& variables) {
  std::vector<std::string> names;
  for (const ir::Variable* variable : variables) names.push_back(variable->name);
  return join(names);
}

Illustration begin_illustration(const codegen::NativeSystem& system, size_t index, const Limits& limits) {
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
  Diagram whole = diagram_of(system, nullptr, largest_to_play, limits);
  if (!whole.is_too_large && !whole.cut_short) shown.machine = std::move(whole);
  return shown;
}

void lay_out_picture(Illustration& shown, const std::string& view, const Limits& limits) {
  const Diagram& picture = *shown.picture;
  std::ostringstream dot;
  write_dot_for_page(dot, picture, shown.id_prefix);
  shown.svg =
      run_graphviz(dot.str(), Budget({.timeout_seconds = limits.timeout_seconds, .interrupt = limits.interrupt}));
  shown.caption = fmt::format("{}{}. A double border marks a start.{}", counted(picture.states, "state"),
                              view.empty() ? "" : ", folded by " + view,
                              picture.cut_short ? " There are more: " + *picture.cut_short + "." : "");
}

Illustration illustrate(const codegen::NativeSystem& system, ir::Model& model, size_t index, Limits limits) {
  Illustration shown = begin_illustration(system, index, limits);
  std::vector<const ir::Function*> view = model.view;
  const bool is_small = shown.machine && shown.machine->nodes.size() <= largest_unasked.nodes &&
                        shown.machine->arrows.size() <= largest_unasked.arrows;
  if (view.empty() && !is_small) {
    view = readers_of(suggest_view(model), model);
    limits.max_states = std::min(limits.max_states.value_or(most_states_unasked), most_states_unasked);
  }
  std::vector<std::string> names;
  for (const ir::Function* part : view) names.push_back(part->name);
  if (!view.empty()) shown.projection = system.projection(view);
  try {
    shown.picture = diagram_of(system, shown.projection.get(), largest_on_a_page, limits);
    if (!shown.picture->is_too_large) {
      lay_out_picture(shown, join(names), limits);
      return shown;
    }
    shown.caption = "This machine is too large to draw. --view 'EXPR, …' folds it by a few values.";
  } catch (const InputError& error) {
    shown.caption = "There is no diagram: " + one_line(error.diagnostics().at(0));
    print_warning(error.diagnostics()[0]);
  } catch (const Stopped&) {
    shown.caption = "There is no diagram: its layout was stopped.";
  }
  shown.picture.reset();
  return shown;
}

}  // namespace vervet::cli
