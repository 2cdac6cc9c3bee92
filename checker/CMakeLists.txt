# The engines, which know a model only as a System.
add_subdirectory(support)
add_subdirectory(system)
add_subdirectory(search)
add_subdirectory(temporal)
add_subdirectory(verify/check)
add_subdirectory(testgen)
add_subdirectory(testing)
add_subdirectory(report)
add_subdirectory(api)

if(NOT VERVET_BUILD_PROGRAM)
  return()
endif()

# From text to machine code.
add_subdirectory(ir)
add_subdirectory(frontend)
add_subdirectory(codegen)
add_subdirectory(reduction/partial_order)
add_subdirectory(reduction/symmetry)
add_subdirectory(verify/diff)
add_subdirectory(verify/mutation)

add_subdirectory(testgen/compiled)
add_subdirectory(testing/process)
add_subdirectory(report/commands)
add_subdirectory(lsp)
add_subdirectory(cli)
