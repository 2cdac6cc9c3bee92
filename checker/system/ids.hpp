// The numbers by which engines refer to a model's steps and predicates.
#pragma once

#include <cstdint>

namespace vervet {

enum class PredicateId : uint32_t {};

/// An action with one argument list, or one way to start. Starts are numbered first.
enum class StepId : uint32_t {};
/// The step of a run that has stopped.
inline constexpr StepId no_step{UINT32_MAX};

template <class Id>
constexpr uint32_t number_of(Id id) {
  return static_cast<uint32_t>(id);
}

/// The numbers from `begin` up to, but not including, `end`.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  uint32_t size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(uint32_t number) const { return number >= begin && number < end; }
};

constexpr Range range_of_one(StepId step) { return {number_of(step), number_of(step) + 1}; }

}  // namespace vervet
