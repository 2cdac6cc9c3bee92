vervet_component(vet USES ir)
