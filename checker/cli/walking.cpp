#include "cli/walking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "cli/loading.hpp"
#include "testgen/declared_goals.hpp"
#include "testing/process/trace_reader.hpp"

namespace vervet::cli {

Options walk_options() {
  const auto store_cover = [](Arguments& arguments, size_t index) {
    arguments.cover = static_cast<testgen::Cover>(index);
  };
  return {
      {"cover", one_of({testgen::cover_names.begin(), testgen::cover_names.end()}, store_cover, false),
       "what the walks must cover (default: states for walk, transitions for test, actions for a drawing)"},
      {"view", text(&Arguments::view, "'EXPR, ...'"), "count states and transitions as seen through these expressions"},
      {"strength", number(&Arguments::strength, 2, testgen::most_strength),
       "how many parameters --cover pairwise combines (default: 2)"},
      {"restart-cost", number(&Arguments::restart_cost, 0, testgen::most_restart_cost),
       "how many steps it is worth to save a restart (default: 10)"},
      {"max-length", number(&Arguments::max_length, 1, INT32_MAX), "the most steps in one walk"}};
}

Option excuse_option() {
  return {"excuse", names(&Arguments::excused),
          "accept that no run takes this action or edge, or meets this vertex or requirement; may be given again"};
}

testgen::CompiledMachine load_machine(const Arguments& arguments) {
  using testgen::Cover;
  ir::LoadOptions options = request_for(arguments.files, arguments);
  const Cover cover = arguments.cover.value_or(Cover::Actions);
  const bool is_planned = !arguments.monkey && !arguments.replay;
  options.may_merge_states = is_planned && testgen::has_declared_goals(cover) && !arguments.view && !arguments.bound;
  // A saved suite may be of any cover.
  options.adds_goal_only_steps = cover == Cover::Vertices || cover == Cover::Requirements || arguments.replay;
  options.warns_of_dead_code = false;
  if (arguments.replay)
    options.multiple_of_time_unit = testing::process::common_wait(*arguments.replay, limits_from(arguments));
  testgen::CompiledMachine machine(std::move(options), limits_from(arguments), cover);
  for (const Diagnostic& warning : machine.finite().model().warnings) print_warning(warning);
  return machine;
}

testgen::Options cover_options(const testgen::CompiledMachine& machine, const Arguments& arguments,
                               testgen::Cover usual) {
  using testgen::Cover;
  const codegen::CompiledModel& system = machine.finite();
  const bool is_graph = testgen::has_vertices(system.signature());
  testgen::Options options{.cover = arguments.cover.value_or(is_graph ? Cover::Actions : usual)};
  options.restart_cost = arguments.restart_cost.value_or(options.restart_cost);
  if (arguments.max_length) options.max_length = static_cast<uint32_t>(*arguments.max_length);
  if (arguments.max_length && options.cover == Cover::Scenarios)
    throw InputError(
        "--max-length and --cover scenarios do not work together: a scenario takes the steps that it names");
  if (arguments.strength && options.cover != Cover::Pairwise)
    throw InputError("--strength needs --cover pairwise", "no other cover combines arguments");
  options.strength = static_cast<uint32_t>(arguments.strength.value_or(options.strength));
  options.step_budget = arguments.step_budget;
  options.may_leave_the_plan =
      !arguments.command.empty() && std::ranges::any_of(system.signature().actions, [](const ActionInfo& action) {
        return action.outcomes > 1 || action.traits.is_spontaneous ||
               std::ranges::any_of(action.parameters, &Parameter::observed);
      });
  if (arguments.view) {
    if (options.cover != Cover::States && options.cover != Cover::Transitions && options.cover != Cover::Pairs) {
      throw InputError(fmt::format("--view and --cover {} do not work together: a view changes none of its goals",
                                   to_string(options.cover)),
                       "a view suits --cover states, transitions or pairs");
    }
    if (system.model().view.empty()) throw InputError("--view takes one or more expressions");
    options.view = system.projection(system.model().view);
  }
  if (!is_graph && options.cover == Cover::Vertices) {
    throw InputError(
        fmt::format("--cover {} is for GraphWalker drawings, and this model is none", to_string(options.cover)));
  }
  return options;
}

}  // namespace vervet::cli
