vervet_component(stepper USES codegen process report LIBRARIES Boost::json)
