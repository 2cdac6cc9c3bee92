vervet_component(testing/process USES report LIBRARIES Boost::json)
