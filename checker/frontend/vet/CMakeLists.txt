vervet_component(frontend/vet FOLDERS syntax resolve lower USES ir)
