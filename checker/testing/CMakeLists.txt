vervet_component(testing USES testgen)
