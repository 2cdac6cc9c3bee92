// What a suite is asked to cover, and what it may cost.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "system/projection.hpp"

namespace vervet::testgen {

enum class Cover : uint8_t { States, Transitions, Actions, Pairs, Pairwise, Vertices, Requirements };

inline constexpr std::array<std::string_view, 7> cover_names{"states",   "transitions", "actions",     "pairs",
                                                             "pairwise", "vertices",    "requirements"};
inline std::string_view to_string(Cover cover) { return cover_names[static_cast<size_t>(cover)]; }
/// Whether the goals are known before any state is.
inline bool counts_no_states(Cover cover) {
  return cover == Cover::Actions || cover == Cover::Vertices || cover == Cover::Requirements;
}

/// A goal that any one of some actions or starts meets, given as indices of the signature's actions.
struct Tag {
  std::string name;
  std::vector<size_t> actions;
};

/// The places, numbered from 1, that one of the signature's actions may leave and enter. A start leaves place 0.
struct Move {
  uint32_t action = 0;
  uint32_t from = 0;
  uint32_t to = 0;
};

inline constexpr uint64_t most_restart_cost = 1'000'000'000;

struct Options {
  Cover cover = Cover::States;
  /// For states, transitions and pairs: those that look alike through it are one goal.
  std::shared_ptr<const Projection> view;
  /// The goals of Vertices and Requirements.
  std::vector<Tag> tags;
  /// For a model drawn as a graph, every move that it might make. It says what a bound cannot have hidden.
  std::vector<Move> sketch;
  /// Whether tags and the sketch call a walk's first step by the index after the last action, and not by its own.
  bool sets_first_step_apart = false;
  uint64_t restart_cost = 10;
  std::optional<uint32_t> max_length;
};

}  // namespace vervet::testgen
