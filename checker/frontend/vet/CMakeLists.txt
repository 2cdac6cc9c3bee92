vervet_component(frontend/vet USES ir)
