vervet_component(system USES base)
