# Two components: `program`, and `library` with its headers. Either brings the CMake package.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vervet)
math(EXPR next_fmt_major "${fmt_VERSION_MAJOR} + 1")

configure_package_config_file(cmake/vervetConfig.cmake.in vervetConfig.cmake INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(vervetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
foreach(component program library)
  install(FILES ${PROJECT_BINARY_DIR}/vervetConfig.cmake ${PROJECT_BINARY_DIR}/vervetConfigVersion.cmake cmake/VervetSpecs.cmake
          DESTINATION ${package_folder} COMPONENT ${component})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT ${component})
endforeach()

install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs editors models specs TYPE DOC PATTERN node_modules EXCLUDE PATTERN __pycache__ EXCLUDE)

# Installs a public target with its archives, as NAME.cmake in the package.
function(vervet_install_library name)
  install(TARGETS ${ARGN} EXPORT ${name} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/vervet COMPONENT library
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${name} NAMESPACE vervet:: DESTINATION ${package_folder} COMPONENT library)
endfunction()

# `./dev build` makes the program alone, and `cmake --install` builds nothing by itself.
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\" --config \"$<CONFIG>\"
                              --target vervet_api $<TARGET_NAME_IF_EXISTS:vervet_models> COMMAND_ERROR_IS_FATAL ANY)"
        COMPONENT library)

vervet_archives_of(vervet_api "^vervet_" archives)
vervet_install_library(vervetTargets vervet_public ${archives})
if(VERVET_BUILD_PROGRAM)
  vervet_archives_of(vervet_models "^vervet_" model_archives)
  list(REMOVE_ITEM model_archives ${archives})
  vervet_install_library(vervetModelsTargets vervet_public_models vervet_llvm ${model_archives})
endif()
install(DIRECTORY checker/api/include/ TYPE INCLUDE COMPONENT library)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_SOURCE_GENERATOR "")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_CONTACT "The vervet project")
  set(CPACK_PACKAGE_DESCRIPTION "Vervet visits every reachable state of a state machine and checks each property, then
turns the same model into tests of real code. This is the command line and the C++ library.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # The program runs without these. Graphviz lays out diagrams, and the libraries need what they were built with.
  set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, libboost${boost}-dev, libboost-json${boost}-dev, libfmt-dev")
  if(VERVET_BUILD_PROGRAM)
    set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libllvm${LLVM_VERSION_MAJOR}, libpugixml-dev")
  endif()
  include(CPack)
endif()
