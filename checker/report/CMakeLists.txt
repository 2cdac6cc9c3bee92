vervet_component(report USES check compare drive walk LIBRARIES Boost::json)
