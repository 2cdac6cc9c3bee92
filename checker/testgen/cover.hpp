// What a suite is asked to cover, and what it may cost.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "system/projection.hpp"

namespace vervet::testgen {

enum class Cover : uint8_t { States, Transitions, Actions, Pairs, Pairwise, Vertices, Requirements, Scenarios };

inline constexpr std::array<std::string_view, 8> cover_names{"states",   "transitions", "actions",      "pairs",
                                                             "pairwise", "vertices",    "requirements", "scenarios"};
inline std::string_view to_string(Cover cover) { return cover_names[static_cast<size_t>(cover)]; }

/// Whether the model declares the cover's goals, so that they are known before any state is.
inline bool has_declared_goals(Cover cover) {
  return cover == Cover::Actions || cover == Cover::Vertices || cover == Cover::Requirements;
}

inline constexpr uint64_t most_restart_cost = 1'000'000'000;

struct Options {
  Cover cover = Cover::States;
  /// States, transitions and pairs that look alike through this view are one goal.
  std::shared_ptr<const Projection> view;
  uint64_t restart_cost = 10;
  std::optional<uint32_t> max_length;
};

}  // namespace vervet::testgen
