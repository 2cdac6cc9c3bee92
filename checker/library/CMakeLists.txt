set(public_headers ${CMAKE_CURRENT_SOURCE_DIR}/include)
vervet_component(library USES report LIBRARIES Boost::json)
target_include_directories(vervet_library PRIVATE ${public_headers})

# What users link. It passes on the public headers, and none of the engines'.
add_library(vervet_api INTERFACE)
add_library(vervet::vervet ALIAS vervet_api)
set_target_properties(vervet_api PROPERTIES EXPORT_NAME vervet)
target_compile_features(vervet_api INTERFACE cxx_std_20)
target_include_directories(vervet_api INTERFACE $<BUILD_INTERFACE:${public_headers}>)
target_link_libraries(vervet_api INTERFACE Boost::headers $<LINK_ONLY:vervet_library>)
