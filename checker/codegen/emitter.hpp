// Turns IR trees into LLVM code. A value of up to 64 bits can be had in a register, and any value in memory.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <span>
#include <variant>
#include <vector>

#include "codegen/unit.hpp"
#include "codegen/values.hpp"

namespace vervet::codegen {

class Emitter {
 public:
  /// The addresses and numbers that code sees. Only step properties and `after` blocks use more than `state`.
  struct Context {
    llvm::Value* state = nullptr;
    llvm::Value* state_before = nullptr;
    llvm::Value* step = nullptr;
    llvm::Value* result = nullptr;
  };
  /// A condition that was evaluated without branches. `failed` is null if it cannot be an error.
  struct Speculated {
    llvm::Value* truth = nullptr;
    llvm::Value* failed = nullptr;
  };

  Emitter(Unit& unit, llvm::Function* function) : unit_(unit), code_(function, unit.tier()) {}

  Code& code() { return code_; }
  void set_context(const Context& context) { context_ = context; }
  /// The cost of all that has been written. Throws InputError, at `where`, if the locals are past their limit.
  Cost checked_cost(const Span& where) const;
  /// Tells the function's calls of itself how much stack each takes.
  void set_frame_size(uint64_t bytes);

  void bind(const ir::Variable& variable, Scalar value);
  /// The value there must not change while the variable lives, unless this is a reference.
  void bind(const ir::Variable& variable, Place value);
  /// Binds the parameters to the argument list of this number.
  void bind_arguments(const std::vector<const ir::Variable*>& parameters, llvm::Value* list);
  /// `step` counts from the first step of the action, which has interned lists.
  void bind_interned_arguments(const ir::Action& action, llvm::Value* step);

  /// Goes on if the condition is `expected`, and otherwise jumps.
  void require(const ir::Node& node, bool expected, llvm::BasicBlock* otherwise);
  /// Evaluates the conjunction of conditions that each have a straight_line_size.
  Speculated speculate(std::span<const ir::Node* const> conjuncts);
  /// Runs a function's body in line, and leaves its result at `result`.
  void run_body(const ir::Function& function, Place result);
  /// `site` gives the arguments, and may be null if there are none.
  Place call(const ir::Function& function, const ir::Node* site);
  /// From now on, a Discard jumps there. If that is null, it leaves as a failure does.
  void discard_to(llvm::BasicBlock* target) { on_discard_ = target; }
  /// Runs `body` for the argument lists from `first` to `end`, of which each `outcomes` in a row differ only in their
  /// choice. It skips those that the runs so far show to be no step, and returns the next that may be one.
  llvm::Value* for_each_choice(llvm::Value* first, llvm::Value* end, uint64_t outcomes,
                               llvm::function_ref<void(llvm::Value*)> body);

 private:
  using Node = ir::Node;
  /// Nothing for a statement; otherwise a truth value of one bit, a value in a register, or a value in memory.
  using Emitted = std::variant<std::monostate, llvm::Value*, Scalar, Place>;

  /// A part exists while `position` is less than the field at `header`, which is a length or a presence bit.
  struct Presence {
    const Node* node = nullptr;
    Place header;
    uint64_t header_bits = 0;
    llvm::Value* position = nullptr;
  };
  /// A place, and the parts on the way to it that could be removed.
  struct Location {
    Place place;
    llvm::SmallVector<Presence, 0> presences;
  };
  /// A local is either in a register or in memory.
  struct Local {
    Scalar value;
    Location location;
  };
  struct Reduction {
    const Node* node = nullptr;
    Place total;
    llvm::Value* seen_any = nullptr;
    llvm::BasicBlock* done = nullptr;
  };

  // emitter.cpp
  Emitted emit(const Node& node);
  Scalar in_register(const Emitted& emitted, const ir::Type& type);
  Scalar value(const Node& node);
  Place place(const Node& node);
  llvm::Value* condition(const Node& node);
  void store(const Node& node, Place to);
  void store(const Emitted& emitted, const ir::Type& type, Place to);
  /// A copy that later code cannot change.
  Place snapshot(const Node& node);
  /// The place of a node's first argument, which is copied if the second may assign to it.
  Place left_operand(const Node& node);

  // places.cpp
  Location locate(const Node& node);
  static bool unwraps_in_place(const Node& node);
  Location locate_element(const Node& node);
  /// The checked position, from 0, that a node's second argument names in its first.
  Scalar position(const Node& node, const Location& whole);
  void check(const Presence& presence, Failure failure);
  void require_present(Location& location, const Presence& presence, Failure failure);
  void require_still_present(const Location& location);
  /// Fails if the location has been removed, and was written to after that.
  void require_no_lost_write(const Location& location, const ir::Type& type);
  /// Comes between a statement's last operand and its write.
  void prepare_write(const Node& statement, const Location& target);
  void assign(const Node& node);
  void push(const Node& node);
  void remove(const Node& node);
  void sort(const Node& node);
  llvm::Value* occupied(const Node& node);

  // expressions.cpp
  Emitted literal(const Node& node);
  Emitted read(const Node& node);
  Emitted conversion(const Node& node);
  Scalar arithmetic(const Node& node);
  Scalar absolute(const Node& node);
  Place make(const Node& node);
  Place tabulate(const Node& node);
  Place combine_sets(const Node& node, ir::Op op);
  Place concatenate(const Node& node);
  Scalar choose_scalar(const Node& node);
  Place choose_wide(const Node& node);
  Emitted old(const Node& node);
  Range steps_of(int64_t action) const;
  llvm::Value* took(const Node& node);
  Place argument(const Node& node);
  Place interned_list(const ir::Action& action, llvm::Value* step);
  /// Writes `body` so that it runs on a copy of the state, and returns that copy.
  Place on_a_copy(llvm::function_ref<void()> body);
  llvm::Value* trial(const Node& node);
  Place isolated(const Node& node);

  // variants.cpp
  Place make_variant(const Node& node);
  /// Up to 64 bits of a value that is not a scalar.
  llvm::Value* bits_in(const Emitted& whole, uint64_t offset, uint64_t width);
  llvm::Value* has_tag(const Emitted& whole, const ir::Type& type, size_t member);
  Emitted payload(const Node& node);

  // choices.cpp
  Emitted pick(const Node& node);
  /// Writes `body` so that `choice` decides its picks.
  void with_choice(const ir::Variable& choice, llvm::function_ref<void()> body);
  void discard();
  llvm::Value* completes(const Node& node);
  void chosen(const Node& node);

  // conditions.cpp
  llvm::Value* junction(const Node& node);
  /// Null for a junction that is too large, or may fail.
  llvm::Value* without_branches(const Node& node);
  llvm::Value* eager_junction(ir::Op op, std::span<const Node* const> operands);
  llvm::Value* eager_search(ir::Op op, const Node& statement);
  /// Joins `count` truths with And or Or. The errors of each count only if those before it leave the answer open.
  llvm::Value* short_circuit(ir::Op op, uint64_t count, llvm::function_ref<llvm::Value*(uint64_t)> truth_of);
  /// For a conversion from a dense optional: its packed form, once that is checked not to be `none`.
  llvm::Value* present_code(const Node& conversion);
  llvm::Value* equality(const Node& node);
  llvm::Value* compare(const Node& node, llvm::CmpInst::Predicate predicate);
  llvm::Value* contains(const Node& node);
  llvm::Value* subset(const Node& node);
  llvm::Value* is_member(const Node& node);

  // statements.cpp
  void bind_rank(const ir::Variable& variable, llvm::Value* rank);
  void block(const Node& node);
  void let(const Node& node);
  void branch(const Node& node);
  void leave_body(const Node& node);
  /// Leaves as a failure does, with this value of Runtime::discarded.
  void cancel(uint64_t how);
  void assume(const Node& node);
  void mark(const Node& node);
  void note(const Node& node);
  void loop(const Node& node, void (Emitter::*write_rounds)(const Node&));
  /// Writes one round of a loop, and stores its value if it has one. A loop that may run long looks at the stop flag.
  void round(const Node& body, uint64_t most_rounds, Place result = {});
  void for_type(const Node& node);
  void for_each(const Node& node);
  void for_range(const Node& node);
  void loop_while(const Node& node);
  Emitted reduce(const Node& node);
  void yield(const Node& yielded);

  Unit& unit_;
  Code code_;
  Context context_;
  /// Its stack is only that of the callees.
  Cost cost_;
  llvm::DenseMap<const ir::Variable*, Local> locals_;
  Reduction reduction_;
  llvm::BasicBlock* after_loop_ = nullptr;
  llvm::BasicBlock* after_body_ = nullptr;
  llvm::BasicBlock* on_discard_ = nullptr;
  Place result_;
  /// The additions to Runtime::stack_bytes that still lack the size of this function's frame.
  std::vector<llvm::Instruction*> frame_charges_;
};

/// The number of nodes in a tree that can be run without branches once its loops are unrolled, or else SIZE_MAX.
size_t straight_line_size(const ir::Node& node);

/// Past this much work between two looks at the stop flag, a timeout or an interrupt would be noticed late.
inline constexpr uint64_t work_between_polls = 20'000;

}  // namespace vervet::codegen
