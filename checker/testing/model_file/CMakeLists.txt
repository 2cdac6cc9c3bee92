vervet_component(testing/model_file USES compiled conformance process report LIBRARIES Boost::json)
