vervet_component(testgen/compiled USES codegen frontend mutation testgen)
