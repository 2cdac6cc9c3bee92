// A model as machine code. It starts on code that is quick to compile, and replaces each kernel with an optimised
// one once the time spent in it would have paid for that.
#pragma once

#include <memory>

#include "ir/model.hpp"
#include "support/budget.hpp"
#include "system/projection.hpp"
#include "system/system.hpp"

namespace vervet::codegen {

class CompiledModel : public System {
 public:
  virtual const ir::Model& model() const = 0;
  /// The other model of one of `model().refinements`.
  virtual const CompiledModel& refined(size_t refinement) const = 0;
  /// The functions have results, and no parameters or effects. The projection must not outlive this system.
  virtual std::unique_ptr<Projection> projection(std::vector<const ir::Function*> functions) const = 0;
};

enum class Optimise : uint8_t { WhenItPays, Never, AtOnce };

/// Throws InputError for code that is past a limit, and Stopped soon after `stop` is set.
std::unique_ptr<CompiledModel> compile(std::shared_ptr<ir::Model> model, Optimise optimise = Optimise::WhenItPays,
                                       const std::atomic<bool>* stop = nullptr);

/// Throws Stopped at the timeout or the interrupt of `limits`.
std::unique_ptr<CompiledModel> compile_within(std::shared_ptr<ir::Model> model, Limits limits);

/// For a copy of the original's model with other code in some actions and predicates. Only those are compiled, so
/// the original must outlive the result.
std::unique_ptr<CompiledModel> compile_variant(std::shared_ptr<ir::Model> variant, const CompiledModel& original);

/// An ir::Evaluator that throws Stopped at the timeout or the interrupt of `limits`.
ir::Evaluator evaluator_within(Limits limits);
/// An ir::Evaluator without such limits.
std::vector<Word> evaluate(const ir::Function& constant);

}  // namespace vervet::codegen
