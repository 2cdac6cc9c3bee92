vervet_component(ir USES system)
