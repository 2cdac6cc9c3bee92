# The ordinary program does not depend on MPI, and the sanitizers cannot see into it.
find_package(MPI QUIET COMPONENTS C)
if(NOT MPI_C_FOUND OR VERVET_SANITIZER)
  return()
endif()

vervet_component(mpi USES cli LIBRARIES MPI::MPI_C)
target_compile_definitions(vervet_mpi PRIVATE VERVET_VERSION="${PROJECT_VERSION}" OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

add_executable(vervet_mpi_program main.cpp)
set_target_properties(vervet_mpi_program PROPERTIES OUTPUT_NAME vervet-mpi RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(vervet_mpi_program PRIVATE vervet_mpi)
vervet_compile_options(vervet_mpi_program)
vervet_link_quickly(vervet_mpi_program)
install(TARGETS vervet_mpi_program COMPONENT mpi EXCLUDE_FROM_ALL)
