vervet_component(search FOLDERS cluster store USES system)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Fetches a line for writing. The oldest processors ignore the instruction.
  target_compile_options(vervet_search PRIVATE -mprfchw)
endif()
