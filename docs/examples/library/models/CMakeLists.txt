# A project of its own, whose tests load a model file:
#   cmake -S . -B build -D CMAKE_PREFIX_PATH=/where/vervet/is
cmake_minimum_required(VERSION 3.25)
project(vervet_model_examples LANGUAGES CXX)

find_package(vervet REQUIRED COMPONENTS models)
find_package(doctest REQUIRED)
find_package(GTest REQUIRED)
add_compile_definitions(MODELS="${PROJECT_SOURCE_DIR}/../../../../models")

add_executable(microwave_test microwave_test.cpp)
target_link_libraries(microwave_test PRIVATE vervet::models doctest::doctest)

add_executable(queue_test queue_test.cpp)
target_link_libraries(queue_test PRIVATE vervet::models GTest::gtest_main)

enable_testing()
add_test(NAME microwave_test COMMAND microwave_test)
add_test(NAME queue_test COMMAND queue_test)
