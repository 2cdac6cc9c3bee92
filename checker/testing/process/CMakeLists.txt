vervet_component(testing/process USES testing LIBRARIES Boost::json)
