vervet_component(system USES support LIBRARIES Boost::json)
