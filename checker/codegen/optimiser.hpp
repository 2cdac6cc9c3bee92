// A short pipeline. Compiling counts towards the time of a check, and LLVM's own levels take several times as long.
#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace vervet::codegen {

void optimise(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace vervet::codegen
