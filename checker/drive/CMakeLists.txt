vervet_component(drive USES walk)
