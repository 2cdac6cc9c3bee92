// Compiles kernels to machine code, and keeps that code alive. No LLVM type shows here.
#pragma once

#include <memory>
#include <variant>

#include "codegen/runtime.hpp"

namespace vervet::codegen {

enum class Tier : uint8_t {
  Quick,
  Optimised,
  Diagnostic,  // quick, and says why it fails
};

using KernelSource = std::variant<const ir::Action*, ir::Predicate, std::vector<const ir::Function*>>;

struct CompiledKernel {
  void* address = nullptr;
  bool can_fail = true;
  /// The size of the kernel before optimising, with the functions that would be inlined.
  size_t instructions = 0;
  /// The size of all the functions that it and the kernels compiled with it call.
  size_t shared_instructions = 0;
  /// About how many operations one step or instance may run without looking at the stop flag.
  uint64_t work = 0;

  template <class Signature>
  Signature as() const {
    return reinterpret_cast<Signature>(address);
  }
};

/// Several threads may use one at once.
class Compiler {
 public:
  Compiler();
  Compiler(const Compiler&) = delete;
  Compiler& operator=(const Compiler&) = delete;
  ~Compiler();

  /// Throws InputError for code that is past a limit, and Stopped soon after `stop` is set.
  std::vector<CompiledKernel> compile(const ir::Model& model, const ModelSignature& signature,
                                      std::span<const KernelSource> sources, Tier tier,
                                      const std::atomic<bool>* stop = nullptr);

 private:
  struct Jit;
  std::unique_ptr<Jit> jit_;
};

}  // namespace vervet::codegen
