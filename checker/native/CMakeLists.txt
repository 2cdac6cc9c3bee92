vervet_component(native USES ir LIBRARIES vervet_llvm)
