find_package(pugixml REQUIRED)
vervet_component(graphwalker USES ir LIBRARIES Boost::json pugixml::pugixml)
