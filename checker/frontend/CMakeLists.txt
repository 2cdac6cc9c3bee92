add_subdirectory(vet)
add_subdirectory(murphi)
add_subdirectory(graphwalker)
vervet_component(frontend USES graphwalker murphi vet)
