#include "cli/walking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/drawn_walks.hpp"
#include "frontend/graphwalker/load.hpp"
#include "support/text.hpp"

namespace vervet::cli {

Options walk_options() {
  const auto store_cover = [](Arguments& arguments, size_t index) {
    arguments.cover = static_cast<testgen::Cover>(index);
  };
  return {
      {"cover", one_of({testgen::cover_names.begin(), testgen::cover_names.end()}, store_cover, false),
       "what the walks must cover (default: states for walk, transitions for test, actions for a drawing)"},
      {"view", text(&Arguments::view, "'EXPR, ...'"), "count states and transitions as seen through these expressions"},
      {"restart-cost", number(&Arguments::restart_cost, 0, testgen::most_restart_cost),
       "how many steps it is worth to save a restart (default: 10)"},
      {"max-length", number(&Arguments::max_length, 1, INT32_MAX), "the most steps in one walk"}};
}

bool may_cap_counters(const Arguments& arguments) {
  return testgen::counts_no_states(arguments.cover.value_or(testgen::Cover::Actions)) && !arguments.view &&
         !arguments.bound;
}

testgen::Options cover_options(const codegen::NativeSystem& system, const Arguments& arguments, testgen::Cover usual) {
  using testgen::Cover;
  const graphwalker::Drawing* drawing = graphwalker::drawing_of(system.model());
  testgen::Options options{.cover = arguments.cover.value_or(drawing != nullptr ? Cover::Actions : usual)};
  options.restart_cost = arguments.restart_cost.value_or(options.restart_cost);
  if (arguments.max_length) options.max_length = static_cast<uint32_t>(*arguments.max_length);
  if (arguments.view) {
    if (options.cover != Cover::States && options.cover != Cover::Transitions && options.cover != Cover::Pairs) {
      throw InputError(fmt::format("--view and --cover {} do not work together: a view changes none of its goals",
                                   to_string(options.cover)),
                       "a view suits --cover states, transitions or pairs");
    }
    if (system.model().view.empty()) throw InputError("--view takes one or more expressions");
    options.view = system.projection(system.model().view);
  }
  if (drawing != nullptr) {
    add_drawing(*drawing, options);
  } else if (options.cover == Cover::Vertices || options.cover == Cover::Requirements) {
    throw InputError(
        fmt::format("--cover {} is for GraphWalker drawings, and this model is none", to_string(options.cover)));
  }
  return options;
}

}  // namespace vervet::cli
