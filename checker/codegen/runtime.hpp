// What generated code and the program share: the kernels' signatures, and the few functions that they call back.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "ir/model.hpp"
#include "system/system.hpp"

namespace vervet::codegen {

enum class Failure : uint8_t {
  OutOfRange,
  BadIndex,
  Full,
  DivisionByZero,
  Overflow,
  Missing,
  Vacant,
  Removed,
  StateChanged,
  NotAMember,
  NoValues,
  Assertion,
  NoResult,
  EndlessWhile,
  ZeroStep,
  TooDeep,
  TooManyOutcomes,
  Stopped,
};

/// How many states a vector holds.
inline constexpr unsigned lane_count = 8;

/// A transposed batch. A column holds the same word of every state, and is made when a kernel first asks for it.
class Columns {
 public:
  /// Forgets the last batch, and returns the table that `fill` writes to.
  const Word* const* start(StateBatch states, size_t words);
  void fill(size_t word);

 private:
  StateBatch states_;
  size_t height_ = 0;
  std::vector<const Word*> table_;
  std::vector<Word> cells_;
};

/// The arguments of a kernel that do not fit in registers, and what it leaves behind. Every field is one word.
struct Runtime {
  const std::atomic<bool>* stop = nullptr;
  /// The argument lists, or instances, to go through.
  uint64_t first = 0;
  uint64_t end = 0;
  uint64_t first_step = 0;
  uint64_t keep_self_loops = 0;
  Word* results = nullptr;
  Columns* column_maker = nullptr;
  const Word* const* columns = nullptr;
  uint64_t fired = 0;
  /// Set if no argument list of the action, not even past `end`, is enabled in any state of the batch.
  uint64_t enabled_nowhere = 0;
  /// A Discard, or an Assume that the user asked for, sets this as the two constants below say.
  uint64_t discarded = 0;
  uint8_t* moved = nullptr;
  /// In a step that picks: how many choices agree on the picks so far, and which of those this one is.
  uint64_t share = 0;
  uint64_t choice = 0;
  /// How far it is to the next argument list that may be a step in some state of the batch.
  uint64_t skip = 0;
  /// The first such list after those that were tried, if the action picks.
  uint64_t resume_at = 0;
  /// One more than the goal that a Trial is waiting for, until it is marked.
  uint64_t sought_goal = 0;
  /// Taken by recursive calls.
  uint64_t stack_bytes = 0;
  std::vector<TransitionSource>* faults = nullptr;
  std::vector<Cut>* cuts = nullptr;
  /// Written only by code that was compiled to diagnose.
  Fault* fault = nullptr;
  std::vector<std::string>* notes = nullptr;
  std::vector<uint32_t>* marked_goals = nullptr;
  NamedValues* chosen = nullptr;
};

inline constexpr uint64_t discarded_step = 1;
/// The number of the assumption is added to this.
inline constexpr uint64_t cut_by_assumption = 2;

/// Returns how many successors it wrote.
using ActionKernel = uint64_t (*)(Runtime*, const Word* states, uint64_t count, Word* successors,
                                  TransitionSource* origins, uint8_t* moved);
using PredicateKernel = void (*)(Runtime*, const Word* states, uint64_t count, const Word* targets,
                                 const TransitionSource* origins, Truth* out);
/// Writes the results of some functions, each on a word boundary. Returns 0, or else that it failed. Those
/// that ask about a step get `Runtime::first_step`, from this state.
using ValueKernel = uint64_t (*)(Runtime*, const Word* state, Word* out);

void fill_column(Runtime* runtime, uint64_t word);
void record_fault(Runtime* runtime, uint64_t source, uint64_t step);
void describe_failure(Runtime* runtime, const ir::Node* node, uint64_t failure, int64_t value);
void record_mark(Runtime* runtime, uint64_t goal);
void record_note(Runtime* runtime, const ir::Node* note, const Word* value);
void record_choice(Runtime* runtime, const ir::Node* chosen, const Word* value);
void sort_multiset(Word* words, uint64_t offset, const ir::Type* type);

}  // namespace vervet::codegen
