cmake_minimum_required(VERSION 3.25)
project(vervet VERSION 0.1.0 DESCRIPTION "An explicit-state model checker and test generator" LANGUAGES C CXX)

option(VERVET_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(VERVET_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/Component.cmake)
include(cmake/Dependencies.cmake)

add_subdirectory(checker)

if(VERVET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
