# The reports that only the command line writes. They are apart, so that the C++ library links no IR, LLVM or XML.
vervet_component(report/commands USES report conformance diff mutation codegen LIBRARIES Boost::json pugixml::pugixml)

# The parts of an HTML page become string literals, so that the program needs no files beside it.
function(vervet_embed name)
  set(text "")
  foreach(part IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${part})
    file(READ page/${part} more)
    string(APPEND text "${more}")
  endforeach()
  file(CONFIGURE OUTPUT page/${name}.inc CONTENT "R\"vervet(\n@text@)vervet\"\n" @ONLY)
endfunction()
vervet_embed(page.css page.css explorer.css diagrams.css)
vervet_embed(page.js dom.js graph.js steps.js state.js source.js whole_diagram.js neighbourhood.js sequence.js
             search.js diagrams.js play.js explorer.js main.js)
vervet_embed(explorer_start.html explorer_start.html)
vervet_embed(explorer_end.html explorer_end.html)
target_include_directories(vervet_commands PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/page)
