vervet_component(murphi USES ir)
