vervet_component(frontend/vet FOLDERS syntax resolve lower format USES ir)
