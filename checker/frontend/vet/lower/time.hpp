// Time, as ordinary IR: a clock is an integer, and `elapse` is an action that adds one unit to each.
#pragma once

#include "frontend/vet/lower/lower.hpp"
#include "ir/load_options.hpp"

namespace vervet::vet {

// time.cpp
bool has_clock(const Type& type);
/// Gives `elapse` its guard and its effect. The other actions have been lowered.
void lower_elapse(Lowering& lowering, const Program& program);
/// Has `elapse` advance the clocks. This comes after the `after` blocks, and before the assumptions.
void advance_clocks(ir::Builder& build, const Program& program);
/// That time can pass again, from every state.
ir::Property time_property(ir::Builder& build, const Program& program);

// clock_uses.cpp
/// The scale of a timed model, from its first reading. Throws InputError where a clock is used as an integer.
TimeScale find_time_scale(const Program& program, ir::Model& model, const ir::LoadOptions& options);

// digitisation.cpp
struct Digitisation {
  /// What could behave otherwise if time passed only in multiples of the constants' common divisor.
  std::optional<Diagnostic> obstacle;
  bool may_hide_a_time_lock = false;
};
Digitisation judge_digitisation(const Program& program, ir::Model& model);

}  // namespace vervet::vet
