// Splits each step, and each predicate, into cases. A case stands in for a transition of the theory: it is *enabled*
// where its conditions hold, and it then does what the step does if the step takes one of its paths, and else nothing.
// Wherever a step is enabled, is cut or is an error, it takes a path of one of its cases.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/analysis/bounds.hpp"
#include "reduction/partial_order/executor.hpp"

namespace vervet::partial_order {

/// Which outcomes of a predicate need cases.
struct Sought {
  bool is_false = false;
  bool is_true = false;
  bool is_error = false;
};

/// It spends a bounded amount of work on each piece of code. What it cannot follow gets the code's whole footprint.
class CaseSplitter {
 public:
  /// The work is shared among `pieces` steps or instances.
  CaseSplitter(const ir::Model& model, const Slots& slots, uint64_t pieces);

  std::vector<Case> of_step(size_t action, uint64_t list);
  std::vector<Case> of_instance(const ir::Function& predicate, uint64_t instance, Sought sought);
  /// One case, without conditions, that serves for all instances.
  Case of_all_instances(const ir::Function& predicate) const;

 private:
  /// What a path needs.
  enum class Needs : uint8_t { Nothing, OwnCase, WholeFootprint };
  struct Code {
    /// Takes one path.
    std::function<Needs(Executor&, const Path&)> run;
    std::function<Case()> footprint;
    /// Whether paths with the same conditions share a case. A step's paths do, since it is taken as a whole.
    bool is_step = false;
  };

  std::vector<Case> split(const ir::Function& function, const Code& code);
  std::optional<std::vector<Case>> try_split(Precision precision, const Code& code) const;
  Case footprint_of_step(const ir::Action& action, const ir::KnownBounds& arguments) const;

  const ir::Model& model_;
  const Slots& slots_;
  int64_t work_for_each_;
  /// Whether there is time to work out a footprint for each argument list.
  bool has_few_pieces_;
  /// What was too precise for one argument list is not tried for the next.
  const ir::Function* last_function_ = nullptr;
  Precision precision_ = Precision::Indices;
  std::optional<Case> shared_footprint_;
};

}  // namespace vervet::partial_order
