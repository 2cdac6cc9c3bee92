#include "testing/model_file/machine.hpp"

#include <fmt/core.h>

#include "frontend/front_end.hpp"
#include "ir/limits.hpp"
#include "support/text.hpp"
#include "testgen/declared_goals.hpp"
#include "testing/process/trace_reader.hpp"

namespace vervet::model_file {

ir::LoadOptions load_options(std::vector<std::string> paths, const Settings& settings, const Limits& limits) {
  ir::LoadOptions options{.paths = std::move(paths),
                          .defines = settings.defines,
                          .view = settings.view.value_or(""),
                          .evaluator = codegen::evaluator_within(limits),
                          .excused = settings.excused};
  if (settings.start_element) {
    frontend::require_option("start-element", settings.files);
    options.format_options["start-element"] = *settings.start_element;
  }
  if (settings.bound) {
    frontend::require_option("bound", settings.files);
    options.bound = static_cast<int64_t>(*settings.bound);
  }
  return options;
}

testgen::CompiledMachine load_machine(const Settings& settings, const Limits& limits, const WarningHandler& warn) {
  using testgen::Cover;
  ir::LoadOptions options = load_options(settings.files, settings, limits);
  const Cover cover = settings.cover.value_or(Cover::Actions);
  const bool is_planned = !settings.monkey && !settings.replay;
  options.may_merge_states =
      is_planned && testgen::has_declared_goals(cover) && cover != Cover::Mutants && !settings.view && !settings.bound;
  // A saved suite may be of any cover.
  options.adds_goal_only_steps = cover == Cover::Vertices || cover == Cover::Requirements || settings.replay;
  options.warns_of_dead_code = false;
  options.may_intern_arguments = cover != Cover::Scenarios && !testgen::has_forbidden_steps(cover);
  if (const std::optional<std::string>& saved = settings.replay ? settings.replay : settings.keep)
    options.multiple_of_time_unit = testing::process::common_wait(*saved, limits);
  testgen::CompiledMachine machine(std::move(options), limits, cover);
  for (const Diagnostic& warning : machine.finite().model().warnings) warn(warning);
  return machine;
}

testgen::Options cover_options(const testgen::CompiledMachine& machine, const Settings& settings,
                               testgen::Cover usual) {
  using testgen::Cover;
  const codegen::CompiledModel& system = machine.finite();
  const bool is_graph = testgen::has_vertices(system.signature());
  testgen::Options options{.cover = settings.cover.value_or(is_graph ? Cover::Actions : usual)};
  options.restart_cost = settings.restart_cost.value_or(options.restart_cost);
  if (settings.max_length) options.max_length = static_cast<uint32_t>(*settings.max_length);
  const char* planning = settings.max_length    ? "max-length"
                         : settings.step_budget ? "budget"
                         : settings.keep        ? "keep"
                                                : nullptr;
  if (planning != nullptr && options.cover == Cover::Scenarios) {
    throw InputError(fmt::format(
        "--{} and --cover scenarios do not work together: a scenario takes the steps that it names", planning));
  }
  const bool lists_every_step = options.cover != Cover::Pairwise && !testgen::has_declared_goals(options.cover);
  if (const ActionInfo* action = system.signature().interned_action(); action != nullptr && lists_every_step) {
    throw InputError(action->where,
                     fmt::format("with '{}' there are more argument lists than the limit of {} for --cover {}",
                                 action->name, with_commas(ir::limits::argument_lists), to_string(options.cover)),
                     "use --cover pairwise, actions or requirements, or test with --monkey");
  }
  if (settings.strength && options.cover != Cover::Pairwise)
    throw InputError("--strength needs --cover pairwise", "no other cover combines arguments");
  options.strength = static_cast<uint32_t>(settings.strength.value_or(options.strength));
  options.step_budget = settings.step_budget;
  if (settings.view) {
    if (options.cover != Cover::States && options.cover != Cover::Transitions && options.cover != Cover::Pairs) {
      throw InputError(fmt::format("--view and --cover {} do not work together: a view changes none of its goals",
                                   to_string(options.cover)),
                       "a view suits --cover states, transitions or pairs");
    }
    if (system.model().view.empty()) throw InputError("--view takes one or more expressions");
    options.view = system.projection(system.model().view);
  }
  if (is_graph && options.cover == Cover::Refusals)
    throw InputError("--cover refusals does not suit a GraphWalker drawing, whose guards only steer the walk");
  if (!is_graph && options.cover == Cover::Vertices) {
    throw InputError(
        fmt::format("--cover {} is for GraphWalker drawings, and this model is none", to_string(options.cover)));
  }
  return options;
}

}  // namespace vervet::model_file
