vervet_component(graphwalker USES ir)
