vervet_component(testgen USES search)
