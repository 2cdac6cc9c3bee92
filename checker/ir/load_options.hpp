// What a front end is asked to read.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "ir/model.hpp"

namespace vervet::ir {

/// A bound that stands for none. JavaScript counts exactly up to here.
inline constexpr int64_t largest_bound = int64_t{1} << 53;

struct LoadOptions {
  std::vector<std::string> paths;
  /// New values for constants, as text.
  std::map<std::string, std::string> defines;
  /// Expressions with commas between them, in the model's own language.
  std::string view;
  /// Patterns of the steps that a log leaves out. In a format that has no patterns, each is the name of an action.
  std::vector<std::string> hidden;
  Evaluator evaluator;
  /// Where to list the defines that named a constant. Without this, one that names none is an error.
  std::set<std::string>* used_defines = nullptr;
  /// The actions and coverage goals that need not be met, by name.
  std::vector<std::string> excused;
  /// The values of the options that the table of front ends lists for this format, by name.
  std::map<std::string, std::string> format_options;

  /// How far from zero a number may go where the model gives it no range. Without this, the front end chooses.
  std::optional<int64_t> bound;
  /// Whether states that have the same runs may be merged, because the caller does not look at their values.
  bool may_merge_states = false;
  /// Whether to add the steps that change nothing, and exist only to meet a vertex or a requirement.
  bool adds_goal_only_steps = false;
  /// Whether an action may have too many argument lists to number, because the caller does not go through them all.
  bool may_intern_arguments = false;
  /// A caller that reports dead code itself needs no warnings about it.
  bool warns_of_dead_code = true;
  /// A timed model must be able to wait for exactly this long, and its clocks must count at least that far.
  int64_t multiple_of_time_unit = 0;
  int64_t least_largest_time = 0;
  /// Whether each clock must count one step of time further than its constants need, so that those can be raised.
  bool has_spare_time_step = false;
};

/// Reports the defines that are among `constants`, or refuses those that are not, as the options ask.
void account_for_defines(const LoadOptions& options, const std::vector<std::string>& constants);

/// Drops the properties, fairness and history, which play no part in walks and tests.
void keep_only_the_machine(Model& model);

}  // namespace vervet::ir
