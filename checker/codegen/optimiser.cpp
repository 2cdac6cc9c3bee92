#include "codegen/optimiser.hpp"

#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/IPO/AlwaysInliner.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>
#include <llvm/Transforms/Scalar/DeadStoreElimination.h>
#include <llvm/Transforms/Scalar/EarlyCSE.h>
#include <llvm/Transforms/Scalar/LICM.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Scalar/SimplifyCFG.h>

namespace vervet::codegen {
namespace {

/// A small function that is called from very many places would cost more to compile than its calls do to run.
void limit_inlining(llvm::Module& module) {
  constexpr uint64_t most_growth = 600;
  constexpr uint64_t size_of_a_call = 16;
  for (llvm::Function& function : module) {
    const uint64_t size = function.getInstructionCount();
    if (size > size_of_a_call && function.getNumUses() > 1 &&
        (size - size_of_a_call) * (function.getNumUses() - 1) > most_growth)
      function.removeFnAttr(llvm::Attribute::AlwaysInline);
  }
}

}  // namespace

void optimise(llvm::Module& module, llvm::TargetMachine& machine) {
  limit_inlining(module);
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback([&](llvm::StringRef pass, const llvm::Any&) {
    return module.getContext().getOptPassGate().shouldRunPass(pass, "");
  });
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine, llvm::PipelineTuningOptions(), std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graph, modules);

  llvm::FunctionPassManager simplify;
  simplify.addPass(llvm::SROAPass(llvm::SROAOptions::ModifyCFG));
  simplify.addPass(llvm::SimplifyCFGPass());
  simplify.addPass(llvm::EarlyCSEPass(true));
  simplify.addPass(llvm::InstCombinePass());
  simplify.addPass(llvm::createFunctionToLoopPassAdaptor(llvm::LICMPass(llvm::LICMOptions()), true));
  simplify.addPass(llvm::DSEPass());
  simplify.addPass(llvm::SimplifyCFGPass());

  llvm::ModulePassManager pipeline;
  pipeline.addPass(llvm::AlwaysInlinerPass(false));
  pipeline.addPass(llvm::createModuleToFunctionPassAdaptor(std::move(simplify)));
  pipeline.run(module, modules);
}

}  // namespace vervet::codegen
