vervet_component(temporal USES search)
