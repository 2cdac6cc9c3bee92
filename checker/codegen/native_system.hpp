// A model as machine code. It starts on code that is quick to compile, and replaces each kernel with an optimised
// one once the time spent in it would have paid for that.
#pragma once

#include <memory>

#include "ir/model.hpp"
#include "system/projection.hpp"
#include "system/system.hpp"

namespace vervet::codegen {

class NativeSystem : public System {
 public:
  virtual const ir::Model& model() const = 0;
  /// The functions have results, and no parameters or effects. The projection must not outlive this system.
  virtual std::unique_ptr<Projection> projection(std::vector<const ir::Function*> functions) const = 0;
};

enum class Optimise : uint8_t { WhenItPays, Never, AtOnce };

/// Throws InputError for code that is past a limit.
std::unique_ptr<NativeSystem> compile(std::shared_ptr<ir::Model> model, Optimise optimise = Optimise::WhenItPays);

/// For a copy of the original's model with other code in some actions and predicates. Only those are compiled, so
/// the original must outlive the result.
std::unique_ptr<NativeSystem> compile_variant(std::shared_ptr<ir::Model> variant, const NativeSystem& original);

/// An ir::Evaluator.
std::vector<Word> evaluate(const ir::Function& constant);

}  // namespace vervet::codegen
