vervet_component(report USES check LIBRARIES Boost::json)
