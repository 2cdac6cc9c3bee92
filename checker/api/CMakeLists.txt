set(public_headers ${CMAKE_CURRENT_SOURCE_DIR}/include)
vervet_component(api USES report LIBRARIES Boost::json)
target_include_directories(vervet_api PRIVATE ${public_headers})

# What users link. It passes on the public headers, and none of the engines'.
add_library(vervet_public INTERFACE)
add_library(vervet::vervet ALIAS vervet_public)
set_target_properties(vervet_public PROPERTIES EXPORT_NAME vervet)
target_compile_features(vervet_public INTERFACE cxx_std_20)
target_include_directories(vervet_public INTERFACE $<BUILD_INTERFACE:${public_headers}>)
target_link_libraries(vervet_public INTERFACE Boost::headers $<LINK_ONLY:vervet_api>)

# The library's archives are this component and all that it uses. Users may link them into a shared library. Unless it
# is told that their functions are never replaced, GCC then inlines only those that are marked inline.
vervet_archives_of(vervet_api "^vervet_" archives)
set_property(TARGET ${archives} PROPERTY POSITION_INDEPENDENT_CODE ON)
set_property(TARGET ${archives} APPEND PROPERTY COMPILE_OPTIONS -fno-semantic-interposition)
