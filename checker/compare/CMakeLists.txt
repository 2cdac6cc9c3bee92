vervet_component(compare USES explore ir)
