# The engines, which know only a System.
add_subdirectory(base)
add_subdirectory(system)
add_subdirectory(explore)
add_subdirectory(temporal)
add_subdirectory(check)
add_subdirectory(report)

# From text to machine code.
add_subdirectory(ir)
add_subdirectory(vet)
add_subdirectory(native)

add_subdirectory(cli)
