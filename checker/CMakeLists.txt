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
add_subdirectory(testing/conformance)
add_subdirectory(testing/model_file)
add_subdirectory(api/models)
add_subdirectory(report/commands)
add_subdirectory(lsp)
add_subdirectory(stepper)
add_subdirectory(cli)
add_subdirectory(mpi)

# No search or test spends its time in these, and they take a fifth less time to compile this way.
foreach(component IN ITEMS cli commands frontend graphwalker lsp model_file murphi mutation stepper vet)
  target_compile_options(vervet_${component} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()
