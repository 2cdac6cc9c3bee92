vervet_component(ir FOLDERS analysis USES system)
