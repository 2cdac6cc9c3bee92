vervet_component(testgen/compiled USES codegen frontend testgen)
