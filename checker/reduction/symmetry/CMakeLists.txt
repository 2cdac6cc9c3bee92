vervet_component(reduction/symmetry USES search codegen)
