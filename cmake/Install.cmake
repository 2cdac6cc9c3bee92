# Two components: `program`, and `library` with its headers. Either brings the CMake package.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vervet)
math(EXPR next_fmt_major "${fmt_VERSION_MAJOR} + 1")

configure_package_config_file(cmake/vervetConfig.cmake.in vervetConfig.cmake INSTALL_DESTINATION ${package_folder}
                              PATH_VARS CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(vervetConfigVersion.cmake COMPATIBILITY SameMinorVersion)
foreach(component program library)
  install(FILES ${PROJECT_BINARY_DIR}/vervetConfig.cmake ${PROJECT_BINARY_DIR}/vervetConfigVersion.cmake cmake/VervetSpecs.cmake
          DESTINATION ${package_folder} COMPONENT ${component})
  install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright COMPONENT ${component})
endforeach()

install(FILES README.md TYPE DOC)
install(DIRECTORY docs models specs TYPE DOC)

# `./dev build` makes the program alone, and `cmake --install` builds nothing by itself.
install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\" --config \"$<CONFIG>\"
                              --target vervet_api COMMAND_ERROR_IS_FATAL ANY)" COMPONENT library)

get_property(archives GLOBAL PROPERTY VERVET_LIBRARY_ARCHIVES)
install(TARGETS vervet_public ${archives} EXPORT vervetTargets
        ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/vervet COMPONENT library
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT vervetTargets NAMESPACE vervet:: DESTINATION ${package_folder} COMPONENT library)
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
  # The program runs without these. Graphviz lays out diagrams, and the library needs what it was built with.
  set(boost ${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR})
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "graphviz, libboost${boost}-dev, libboost-json${boost}-dev, libfmt-dev")
  include(CPack)
endif()
