vervet_component(cli
  USES
    codegen commands compiled conformance diff frontend lsp model_file mutation partial_order process report
    stepper symmetry testgen testing
  LIBRARIES Boost::json Boost::program_options vervet_libedit)
target_compile_definitions(vervet_cli PRIVATE VERVET_VERSION="${PROJECT_VERSION}")

add_executable(vervet_program main.cpp)
set_target_properties(vervet_program PROPERTIES OUTPUT_NAME vervet RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(vervet_program PRIVATE vervet_cli)
vervet_compile_options(vervet_program)
vervet_link_quickly(vervet_program)
# Relocating LLVM's tables and resolving the C++ library would be a third of the time of a small check.
target_link_options(vervet_program PRIVATE $<$<CONFIG:Release>:-no-pie -static-libstdc++ -static-libgcc -Wl,--as-needed>)
install(TARGETS vervet_program)
