# A project of its own, as a user would write it. It builds against an installed vervet, or fetches one:
#   cmake -S . -B build -D CMAKE_PREFIX_PATH=/where/vervet/is
#   cmake -S . -B build -D VERVET_REPOSITORY=file:///path/to/vervet
cmake_minimum_required(VERSION 3.25)
project(vervet_examples LANGUAGES CXX)

if(VERVET_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(vervet GIT_REPOSITORY ${VERVET_REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(vervet)
else()
  find_package(vervet REQUIRED)
endif()
find_package(doctest REQUIRED)

add_executable(first_test first_test.cpp)
target_link_libraries(first_test PRIVATE vervet::vervet doctest::doctest)

enable_testing()
add_test(NAME first_test COMMAND first_test)
