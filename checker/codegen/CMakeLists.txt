vervet_component(codegen USES ir LIBRARIES vervet_llvm)
