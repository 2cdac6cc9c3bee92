vervet_component(testing USES testgen LIBRARIES Boost::json)
