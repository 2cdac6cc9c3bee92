cmake_minimum_required(VERSION 3.25)
project(vervet VERSION 0.2.0 DESCRIPTION "An explicit-state model checker and test generator" LANGUAGES CXX)

# Inside another project, as with FetchContent, only the library is built.
include(CMakeDependentOption)
option(VERVET_BUILD_PROGRAM "Build the command line, which needs LLVM" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(VERVET_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL} VERVET_BUILD_PROGRAM OFF)
option(VERVET_INSTALL "Add the rules that install and package vervet" ${PROJECT_IS_TOP_LEVEL})
option(VERVET_UNITY_BUILD "Compile each component as one file" ON)
option(VERVET_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Component.cmake)
include(cmake/Dependencies.cmake)
include(cmake/VervetSpecs.cmake)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
add_subdirectory(checker)

if(VERVET_BUILD_PROGRAM AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(packaging)
endif()

if(VERVET_INSTALL)
  include(cmake/Install.cmake)
endif()

if(VERVET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
