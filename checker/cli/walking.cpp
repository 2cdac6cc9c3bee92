#include "cli/walking.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/drawn_walks.hpp"
#include "graphwalker/load.hpp"

namespace vervet::cli {
namespace {

walk::Cover cover_from(const Arguments& arguments, walk::Cover usual) {
  const auto name = arguments.text("cover");
  if (!name) return usual;
  return static_cast<walk::Cover>(std::ranges::find(walk::cover_names, *name) - walk::cover_names.begin());
}

}  // namespace

Options walk_options() {
  return {{"cover", join(std::vector<std::string>(walk::cover_names.begin(), walk::cover_names.end()), "|"),
           "what the walks must cover (default: states for walk, transitions for test, actions for a drawing)"},
          {"view", "'EXPR, ...'", "count states and transitions as seen through these expressions"},
          {"restart-cost", "N", "how many steps it is worth to save a restart (default: 10)"},
          {"max-length", "N", "the most steps in one walk"}};
}

bool may_cap_counters(const Arguments& arguments) {
  return walk::counts_no_states(cover_from(arguments, walk::Cover::Actions)) && !arguments.has("view") &&
         !arguments.has("bound");
}

walk::Options cover_options(const native::NativeSystem& system, const Arguments& arguments, walk::Cover usual) {
  using walk::Cover;
  const graphwalker::Drawing* drawing = graphwalker::drawing_of(system.model());
  walk::Options options{.cover = cover_from(arguments, drawing != nullptr ? Cover::Actions : usual)};
  options.restart_cost = arguments.number("restart-cost", 0, walk::most_restart_cost).value_or(options.restart_cost);
  if (const auto length = arguments.number("max-length", 1, INT32_MAX))
    options.max_length = static_cast<uint32_t>(*length);
  if (arguments.has("view")) {
    if (options.cover != Cover::States && options.cover != Cover::Transitions && options.cover != Cover::Pairs) {
      throw InputError(fmt::format("--view and --cover {} do not work together: a view changes none of its goals",
                                   to_string(options.cover)),
                       "a view suits --cover states, transitions or pairs");
    }
    if (system.model().view.empty()) throw InputError("--view takes one or more expressions");
    options.view = system.lens(system.model().view);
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
