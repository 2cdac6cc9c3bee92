vervet_component(frontend/murphi USES ir)
