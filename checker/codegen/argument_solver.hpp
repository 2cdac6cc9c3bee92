// A guard such as `v == x + 1` passes for only one value of the parameter `v` in each state. Where the parameter has
// many values, it is quicker to work that one out than to try them all.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "ir/model.hpp"
#include "system/projection.hpp"
#include "system/system.hpp"

namespace vervet::codegen {

class ArgumentSolver {
 public:
  using Compile = std::function<std::unique_ptr<Projection>(const ir::Function&)>;

  /// Returns null unless the guard equates an integer parameter of many values with something that needs no argument.
  static std::unique_ptr<ArgumentSolver> for_action(ir::Model& model, const ir::Action& action, const Compile& compile);

  /// Keeps the solutions for one batch of states while its steps are tried.
  class Batch {
   public:
    Batch(StateBatch states, size_t words, const std::atomic<bool>* stop)
        : states_(states), words_(words), stop_(stop) {}
    /// The first run of `steps` that is worth trying, which is empty if none is. They are steps of the solver's action.
    Range next_steps(const ArgumentSolver& solver, uint32_t first_of_action, Range steps);

   private:
    StateBatch states_;
    size_t words_;
    const std::atomic<bool>* stop_;
    const ArgumentSolver* solver_ = nullptr;
    std::optional<std::vector<uint32_t>> ranks_;
  };

 private:
  /// The ranks of the parameter, in order, for which the guard may be true or an error in some of the states. Returns
  /// nothing if that could be any, or if there are too few steps for it to matter.
  std::optional<std::vector<uint32_t>> fitting_ranks(StateBatch states, size_t words, uint32_t steps,
                                                     const std::atomic<bool>* stop) const;
  /// The first run of argument lists, from this one on, in which the parameter has one of the ranks. It may lie past
  /// the action's last list.
  Range next_lists(std::span<const uint32_t> ranks, uint32_t list) const;

  ir::Interval values_;
  /// How many argument lists in a row have the same value of the parameter.
  uint32_t stride_ = 1;
  std::unique_ptr<Projection> solution_;
};

}  // namespace vervet::codegen
