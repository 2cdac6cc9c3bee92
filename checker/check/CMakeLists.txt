vervet_component(check USES temporal)
