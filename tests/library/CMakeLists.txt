# The library as users see it: these link vervet::vervet, and so reach no header of an engine.
set(examples ${PROJECT_SOURCE_DIR}/docs/examples/library)

add_library(vervet_doctest_main OBJECT ../unit/main.cpp)
target_link_libraries(vervet_doctest_main PUBLIC doctest::doctest)

function(vervet_library_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE vervet::vervet doctest::doctest)
  target_include_directories(${name} PRIVATE ${examples})
  target_compile_options(${name} PRIVATE -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/= $<$<CONFIG:Release>:-O1>)
  vervet_compile_options(${name})
  vervet_link_quickly(${name})
endfunction()

# NAME_test.cpp is the CTest test library.NAME.
file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
vervet_library_program(vervet_library_tests ${sources} $<TARGET_OBJECTS:vervet_doctest_main>)
vervet_unity_build(vervet_library_tests)
foreach(source IN LISTS sources)
  string(REGEX MATCH "([^/]+)_test\\.cpp$" file ${source})
  add_test(NAME library.${CMAKE_MATCH_1} COMMAND vervet_library_tests --source-file=*/${file})
  set_tests_properties(library.${CMAKE_MATCH_1} PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +0 ")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS ${examples}/*.cpp)
vervet_library_program(vervet_examples ${sources})
add_test(NAME library.examples COMMAND vervet_examples)

# These load model files. The tests of the package build the examples again, against an installed copy.
vervet_library_program(vervet_model_tests models/fixtures_test.cpp ${examples}/models/microwave_test.cpp)
target_link_libraries(vervet_model_tests PRIVATE vervet::models)
target_compile_definitions(vervet_model_tests PRIVATE MODELS="${PROJECT_SOURCE_DIR}/models")
add_test(NAME library.models COMMAND vervet_model_tests)

# tests/bench/bench_library.py builds these.
add_executable(vervet_library_bench EXCLUDE_FROM_ALL ../bench/library_bench.cpp)
target_link_libraries(vervet_library_bench PRIVATE vervet::vervet)
target_include_directories(vervet_library_bench PRIVATE ${examples})
vervet_compile_options(vervet_library_bench)
find_package(rapidcheck CONFIG QUIET)
if(rapidcheck_FOUND)
  add_executable(rapidcheck_bench EXCLUDE_FROM_ALL ../bench/rapidcheck_bench.cpp)
  target_link_libraries(rapidcheck_bench PRIVATE rapidcheck)
  vervet_compile_options(rapidcheck_bench)
endif()
