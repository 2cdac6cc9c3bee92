vervet_component(temporal USES explore)
