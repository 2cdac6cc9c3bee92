vervet_component(verify/diff USES search codegen)
