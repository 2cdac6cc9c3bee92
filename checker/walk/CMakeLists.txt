vervet_component(walk USES explore draw)
