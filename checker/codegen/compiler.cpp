#include "codegen/compiler.hpp"

#include <llvm/ExecutionEngine/Orc/CompileUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/TargetSelect.h>

#include <array>
#include <cstring>
#include <mutex>
#include <stdexcept>

#include "codegen/kernels.hpp"
#include "codegen/optimiser.hpp"
#include "support/budget.hpp"

namespace vervet::codegen {
namespace {

void must(llvm::Error error) {
  if (error) throw std::runtime_error("code generation failed: " + llvm::toString(std::move(error)));
}

template <class T>
T must(llvm::Expected<T> result) {
  must(result.takeError());
  return std::forward<T>(*result);
}

bool set_up_llvm() {
  // By default LLVM aborts when it runs out of memory.
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  // These passes take a fifth of the time to optimise a kernel, and gain it nothing.
  constexpr std::array options{"vervet", "-disable-lsr", "-disable-constant-hoisting", "-enable-misched=false"};
#ifdef __x86_64__
  llvm::cl::getRegisteredOptions()["disable-x86-domain-reassignment"]->addOccurrence(0, "", "true");
#endif
  return llvm::cl::ParseCommandLineOptions(options.size(), options.data()) && !llvm::InitializeNativeTarget() &&
         !llvm::InitializeNativeTargetAsmPrinter();
}

llvm::orc::JITTargetMachineBuilder host(Tier tier) {
  [[maybe_unused]] static const bool ready = set_up_llvm();
  llvm::orc::JITTargetMachineBuilder machine = must(llvm::orc::JITTargetMachineBuilder::detectHost());
  machine.setCodeGenOptLevel(tier == Tier::Optimised ? llvm::CodeGenOptLevel::Less : llvm::CodeGenOptLevel::None);
  machine.setRelocationModel(llvm::Reloc::PIC_).setCodeModel(llvm::CodeModel::Small);
  return machine;
}

/// LLVM cannot be interrupted, but once `stop` is set this makes it skip every pass that is only an optimisation.
class StopGate final : public llvm::OptPassGate {
 public:
  explicit StopGate(const std::atomic<bool>* stop) : stop_(stop) {}
  bool isEnabled() const override { return stop_ != nullptr && *stop_; }
  bool shouldRunPass(llvm::StringRef, llvm::StringRef) override { return !isEnabled(); }

 private:
  const std::atomic<bool>* stop_;
};

Kernel write_kernel(Unit& unit, const KernelSource& source) {
  if (const auto* action = std::get_if<const ir::Action*>(&source)) return action_kernel(unit, **action);
  if (const auto* predicate = std::get_if<ir::Predicate>(&source)) return predicate_kernel(unit, *predicate);
  return value_kernel(unit, std::get<std::vector<const ir::Function*>>(source));
}

}  // namespace

struct Compiler::Jit {
  Jit()
      : linker(must(llvm::orc::LLJITBuilder()
                        .setJITTargetMachineBuilder(host(Tier::Quick))
                        .setLinkProcessSymbolsByDefault(false)
                        .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                        .create())) {
    // These are the only library functions that LLVM adds calls to.
    llvm::orc::SymbolMap library;
    const auto offer = [&](const char* name, auto* function) {
      library[linker->mangleAndIntern(name)] = {llvm::orc::ExecutorAddr::fromPtr(function),
                                                llvm::JITSymbolFlags::Exported};
    };
    offer("memcpy", &std::memcpy);
    offer("memmove", &std::memmove);
    offer("memset", &std::memset);
    must(linker->getMainJITDylib().define(llvm::orc::absoluteSymbols(std::move(library))));
  }

  std::unique_ptr<llvm::orc::LLJIT> linker;
  std::mutex linking;
  std::atomic<unsigned> modules = 0;
};

Compiler::Compiler() : jit_(std::make_unique<Jit>()) {}
Compiler::~Compiler() = default;

std::vector<CompiledKernel> Compiler::compile(const ir::Model& model, const ModelSignature& signature,
                                              std::span<const KernelSource> sources, Tier tier,
                                              const std::atomic<bool>* stop) {
  const std::unique_ptr<llvm::TargetMachine> machine = must(host(tier).createTargetMachine());
  StopGate gate(stop);
  llvm::LLVMContext context;
  context.setOptPassGate(gate);
  context.setDiscardValueNames(true);
  llvm::Module module("model", context);
  module.setDataLayout(machine->createDataLayout());

  Unit unit(model, signature, module, tier);
  std::vector<CompiledKernel> entries;
  std::vector<llvm::Constant*> kernels;
  size_t in_kernels = 0;
  for (const KernelSource& source : sources) {
    throw_if_set(stop);
    const Kernel kernel = write_kernel(unit, source);
    const size_t size = kernel.function->getInstructionCount();
    entries.push_back(
        {.can_fail = kernel.can_fail, .instructions = size + kernel.cost.inlined_size, .work = kernel.cost.work});
    kernels.push_back(kernel.function);
    in_kernels += size;
  }
  const size_t shared = module.getInstructionCount() - in_kernels;
  for (CompiledKernel& entry : entries) entry.shared_instructions = shared;
  // One table of all the kernels costs one look-up.
  const std::string name = "kernels" + std::to_string(jit_->modules++);
  auto* type = llvm::ArrayType::get(llvm::PointerType::get(context, 0), kernels.size());
  llvm::cast<llvm::GlobalVariable>(module.getOrInsertGlobal(name, type))
      ->setInitializer(llvm::ConstantArray::get(type, kernels));
#ifndef NDEBUG
  if (llvm::verifyModule(module, &llvm::errs())) throw std::logic_error("the generated code is malformed");
#endif
  if (tier == Tier::Optimised) optimise(module, *machine);
  throw_if_set(stop);
  auto object = must(llvm::orc::SimpleCompiler(*machine)(module));
  throw_if_set(stop);

  const std::scoped_lock lock(jit_->linking);
  must(jit_->linker->addObjectFile(std::move(object)));
  void* const* addresses = must(jit_->linker->lookup(name)).toPtr<void* const*>();
  for (CompiledKernel& entry : entries) entry.address = *addresses++;
  return entries;
}

}  // namespace vervet::codegen
