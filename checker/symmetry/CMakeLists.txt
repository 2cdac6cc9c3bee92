vervet_component(symmetry USES explore ir)
