# The reports that only the command line writes. They are apart, so that the C++ library links no IR, LLVM or XML.
vervet_component(report/commands USES report conformance diff mutation codegen LIBRARIES Boost::json pugixml::pugixml)

# The parts of an HTML page become string literals, so that the program needs no files beside it.
foreach(part page.css page.js explorer.html)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
  file(READ page/${part} text)
  file(CONFIGURE OUTPUT page/${part}.inc CONTENT "R\"vervet(\n@text@)vervet\"\n" @ONLY)
endforeach()
target_include_directories(vervet_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page)
