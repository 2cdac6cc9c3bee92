vervet_component(explore USES system)
