// Runs the IR along one Path. It follows numbers and the places that they select, and nothing else: a record or a list
// as a value is only a read of its slots. At an operation that it does not know, the path ends as Unknown.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>

#include "reduction/partial_order/path.hpp"

namespace vervet::partial_order {

/// How much of the code is followed. Each level has fewer paths than the one before.
enum class Precision : uint8_t {
  Indices,   // an index that comes from a slot forks the path for each of its values
  Branches,  // such an index may be any
  Guard,     // a path ends where the guard has passed
  FirstForks,
};

class Executor {
 public:
  /// Each node that is run takes one from `work_left`. Paths end as Unknown once none is left.
  Executor(const Slots& slots, Path& path, Precision precision, int64_t& work_left)
      : slots_(slots), path_(path), precision_(precision), work_left_(work_left) {}

  /// `index` is the action's place among the model's actions, and `list` the number of its argument list.
  void run_step(const ir::Action& action, size_t index, uint64_t list);
  /// Returns whether the path shows that the predicate has the `wanted` value. Without one, any value will do.
  bool run_predicate(const ir::Function& predicate, uint64_t instance, std::optional<bool> wanted);

 private:
  struct Place {
    enum class Kind : uint8_t {
      State,    // at `offset`
      Element,  // somewhere in an element of the list that has `slots`. Its position is one that the list surely has
      Among,    // somewhere in `slots`. There are none for a part of a local, or of a temporary value
      Literal,  // at `offset` in `literal`
      Local,    // the whole of `local`, whose value is followed
    };
    Kind kind = Kind::Among;
    uint64_t offset = 0;
    Range slots;
    const ir::Node* literal = nullptr;
    const ir::Variable* local = nullptr;

    Place operator+(uint64_t bits) const { return {kind, offset + bits, slots, literal, local}; }
  };
  struct Local {
    Symbolic value;
    Place place;
  };
  enum class Flow : uint8_t { Next, Break, Return, Decided };
  /// The All, Any, Sum or the like that a Yield belongs to.
  struct Reduction {
    ir::Op op = ir::Op::All;
    ir::Interval sum{0, 0};
    /// Whether only one round is run, to see whether it decides the result.
    bool is_split = false;
  };

  bool proceed();
  static Symbolic any_of(const ir::Type& type);

  // executor_values.cpp. What `peek` returns has yet to be used, so a comparison can leave a condition and no read.
  Symbolic peek(const ir::Node& node);
  Symbolic evaluate(const ir::Node& node) { return path_.use(peek(node)); }
  bool holds(const ir::Node& node) { return path_.decide(peek(node), {1, 1}); }
  bool junction(const ir::Node& node);
  bool comparison(const ir::Node& node);
  bool compare(ir::Op op, const Symbolic& left, const Symbolic& right);
  Symbolic arithmetic(const ir::Node& node);
  Symbolic conversion(const ir::Node& node);
  Symbolic convert(Symbolic value, const ir::Type& from, const ir::Type& to);
  Symbolic require(const Symbolic& number, ir::Interval valid);
  Symbolic step_query(const ir::Node& node);
  Symbolic pick(const ir::Node& node);
  Symbolic unfollowed(const ir::Node& node);

  // executor_places.cpp
  static bool is_place(const ir::Node& node);
  Place locate(const ir::Node& node);
  Place locate_element(const ir::Node& node);
  Place locate_in_list(const Place& list, const ir::Type& type, const Symbolic& index);
  std::optional<Place> locate_member(const Place& set, const ir::Type& type, const Symbolic& element);
  Symbolic index_value(const ir::Node& node);
  Range slots_of(const Place& place, uint64_t bits) const;
  Place somewhere_in(const Place& place, const ir::Type& type);
  Symbolic load_packed(const Place& place, uint64_t bits, uint64_t width, ir::Interval unknown);
  void read(const Place& place, uint64_t bits);
  Symbolic load(const Place& place, const ir::Type& type);
  Symbolic header(const Place& place, const ir::Type& type);
  Symbolic membership(const ir::Node& node);
  Place locate_target(const ir::Node& statement);
  void assign(const ir::Node& node);
  bool assign_member(const ir::Node& node, const Place& target);
  void store(const Place& place, const ir::Type& type, const Symbolic& value);
  void push(const ir::Node& node);
  void remove(const ir::Node& node);

  // executor_predicates.cpp
  bool shows(const ir::Node& condition, bool wanted);
  bool shows_in_junction(const ir::Node& junction, bool wanted);
  bool are_parts_independent(const ir::Node& code);

  // executor.cpp
  void bind_arguments(const ir::Function& function, uint64_t list);
  static Symbolic value_at(const ir::Type& type, uint64_t rank);
  Local local_for(const ir::Variable& variable, const ir::Node& value);
  void enter(const ir::Function& function, std::span<const ir::Node* const> arguments,
             const std::function<void()>& body);
  Symbolic call(const ir::Function& function, std::span<const ir::Node* const> arguments);
  Symbolic reduce(const ir::Node& node);
  Flow run(const ir::Node& node);
  Flow run_loop(const ir::Node& node);
  Flow yield(const ir::Node& value);
  void check(const ir::Node& condition);

  const Slots& slots_;
  Path& path_;
  Precision precision_;
  int64_t& work_left_;
  std::unordered_map<const ir::Variable*, Local> locals_;
  /// The step's own arguments, which a call that shares its parameters does not hide.
  std::unordered_map<const ir::Variable*, Symbolic> arguments_;
  std::unordered_map<const ir::Node*, bool> independence_;
  Symbolic returned_;
  Reduction reduction_;
  std::optional<size_t> action_;
  /// How many numbers of the step's choice are left to its picks, and which of them it is. See ir/choices.hpp.
  uint64_t share_ = 0;
  uint64_t choice_ = 0;
  unsigned depth_ = 0;
  bool is_in_effect_ = false;
  bool is_in_old_ = false;
  bool is_in_index_ = false;
};

}  // namespace vervet::partial_order
