if(NOT VERVET_SANITIZER STREQUAL "thread")
  return()
endif()

add_executable(vervet_thread_tests search_on_threads.cpp library_on_threads.cpp
               ../unit/store_test.cpp ../unit/compact_store_test.cpp ../unit/main.cpp ../unit/support.cpp)
target_link_libraries(vervet_thread_tests PRIVATE vervet::vervet vervet_check vervet_codegen vervet_symmetry vervet_vet
                      doctest::doctest fmt::fmt)
target_compile_definitions(vervet_thread_tests PRIVATE VERVET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
vervet_compile_options(vervet_thread_tests)
vervet_link_quickly(vervet_thread_tests)
# The preset also runs cli/test_threads.py, for the commands that use threads.
add_dependencies(vervet_thread_tests vervet_program)
# The examples take the compact store down the same paths as the random models, which are slow.
add_test(NAME store.threads COMMAND vervet_thread_tests --source-file=*store_test.cpp "--test-case-exclude=random models*")
add_test(NAME search.threads COMMAND vervet_thread_tests --source-file-exclude=*store_test.cpp)
