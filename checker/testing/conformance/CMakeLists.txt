vervet_component(testing/conformance USES codegen process symmetry LIBRARIES Boost::json)
