vervet_component(verify/check USES temporal testing LIBRARIES Boost::json)
