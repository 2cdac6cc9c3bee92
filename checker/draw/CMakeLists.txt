vervet_component(draw USES system)
