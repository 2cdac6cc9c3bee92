vervet_component(report USES check testgen testing LIBRARIES Boost::json)
