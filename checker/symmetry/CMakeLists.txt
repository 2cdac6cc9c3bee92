vervet_component(symmetry USES explore native)
