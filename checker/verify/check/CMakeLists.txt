vervet_component(verify/check USES temporal)
