vervet_component(reduction/partial_order USES search codegen)
