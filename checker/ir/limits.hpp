// The sizes past which a model is refused. docs/language.md lists them for users.
#pragma once

#include <cstdint>

namespace vervet::ir::limits {

inline constexpr unsigned nesting = 200;
/// The length of a chain such as `a + b + c`, or `else if`.
inline constexpr unsigned chain = 1'000;
inline constexpr uint64_t value_bits = uint64_t{1} << 20;
inline constexpr uint64_t set_values = 4'096;
/// This applies to all actions together, to the starts, and to each property.
inline constexpr uint64_t argument_lists = uint64_t{1} << 24;
/// Walks and tests go past that limit. They keep up to this many of the lists of each action that has too many.
inline constexpr uint64_t interned_lists = uint64_t{1} << 22;
/// The argument lists of a `fair` line, and of a property that is decided once for each of them.
inline constexpr uint64_t separate_instances = uint64_t{1} << 16;
/// The outcomes of one step where the text gives them no bound, as when it chooses in a `while` loop.
inline constexpr uint64_t open_ended_outcomes = uint64_t{1} << 16;
/// The constants that clocks are compared with, and deadlines.
inline constexpr int64_t longest_time = 1'000'000'000'000'000;
inline constexpr uint64_t while_rounds = 1'000'000;
inline constexpr double constant_seconds = 10;
/// The memory that the locals of calls in progress take.
inline constexpr uint64_t stack_bytes = uint64_t{2} << 20;

}  // namespace vervet::ir::limits
