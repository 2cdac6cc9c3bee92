# The example program that `vervet test` drives in the tests, the docs and the benchmark.
add_executable(microwave_adapter ${PROJECT_SOURCE_DIR}/docs/examples/microwave_adapter.cpp)
set_target_properties(microwave_adapter PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(microwave_adapter PRIVATE Boost::json)
vervet_compile_options(microwave_adapter)
