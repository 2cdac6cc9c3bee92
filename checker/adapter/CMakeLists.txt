vervet_component(adapter USES report LIBRARIES Boost::json)
