vervet_component(mutate USES compare check native)
