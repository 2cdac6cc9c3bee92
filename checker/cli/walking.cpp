#include "cli/walking.hpp"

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
      {"max-length", number(&Arguments::max_length, 1, INT32_MAX), "the most steps in one walk"},
      {"budget", number(&Arguments::step_budget, 1),
       "the most steps in all; every action comes first, then the most goals"},
      {"keep", text(&Arguments::keep, "SUITE.json"),
       "begin with those walks of this suite that the model still allows"}};
}

Option excuse_option() {
  return {"excuse", names(&Arguments::excused),
          "accept that no run takes this action or edge, or meets this vertex or requirement; may be given again"};
}

}  // namespace vervet::cli
