vervet_component(frontend/graphwalker USES ir LIBRARIES Boost::json pugixml::pugixml)
