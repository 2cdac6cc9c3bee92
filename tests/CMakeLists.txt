find_package(doctest REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# unit/NAME_test.cpp is the CTest test unit.NAME.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(vervet_tests ${unit_sources})
target_link_libraries(vervet_tests PRIVATE vervet_cli doctest::doctest fmt::fmt Boost::json)
target_compile_definitions(vervet_tests PRIVATE VERVET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(vervet_tests PRIVATE $<$<CONFIG:Release>:-O1>)
vervet_compile_options(vervet_tests)
vervet_link_quickly(vervet_tests)
vervet_unity_build(vervet_tests)
foreach(source IN LISTS unit_sources)
  if(NOT source MATCHES "([^/]+)_test\\.cpp$")
    set_source_files_properties(${source} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  else()
    add_test(NAME unit.${CMAKE_MATCH_1} COMMAND vervet_tests --source-file=*/${CMAKE_MATCH_0})
    set_tests_properties(unit.${CMAKE_MATCH_1} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endif()
endforeach()

# cli/test_NAME.py is the CTest test cli.NAME.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX MATCH "test_([^/]+)\\.py$" module ${script})
  add_test(NAME cli.${CMAKE_MATCH_1} COMMAND Python3::Interpreter -B -m unittest test_${CMAKE_MATCH_1}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
  set_tests_properties(cli.${CMAKE_MATCH_1} PROPERTIES
                       ENVIRONMENT "VERVET_BUILD=${PROJECT_BINARY_DIR};VERVET_SANITIZER=${VERVET_SANITIZER}")
endforeach()
# Some of its commands are killed if they ignore a limit, so other tests must not slow them down.
set_tests_properties(cli.faults PROPERTIES RUN_SERIAL ON)

# Unoptimised, the inner loops take fifty times as long under a sanitizer. The rest costs more to optimise than to run.
if(VERVET_SANITIZER STREQUAL "address")
  foreach(component IN ITEMS api search support symmetry temporal testgen)
    target_compile_options(vervet_${component} PRIVATE -O1)
  endforeach()
endif()

# Tests that need more than a file bring their own folder.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
