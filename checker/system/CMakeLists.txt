vervet_component(system USES support)
