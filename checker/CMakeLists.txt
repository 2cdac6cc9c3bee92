# The engines, which know only a System.
add_subdirectory(base)
add_subdirectory(system)
add_subdirectory(explore)
add_subdirectory(temporal)
add_subdirectory(check)
add_subdirectory(draw)
add_subdirectory(walk)
add_subdirectory(drive)
add_subdirectory(report)
add_subdirectory(library)

if(NOT VERVET_BUILD_PROGRAM)
  return()
endif()

# From text to machine code.
add_subdirectory(ir)
add_subdirectory(vet)
add_subdirectory(murphi)
add_subdirectory(graphwalker)
add_subdirectory(symmetry)
add_subdirectory(native)
add_subdirectory(compare)
add_subdirectory(mutate)

add_subdirectory(adapter)
add_subdirectory(cli)
