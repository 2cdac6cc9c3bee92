# A short seeded run of each fuzzer. For a long one:
#   VERVET_FUZZ=vet build/sanitize/tests/fuzz/fuzz_readers build/sanitize/tests/fuzz/vet -max_total_time=600
if(NOT VERVET_SANITIZER STREQUAL "address")
  return()
endif()

foreach(reader IN ITEMS conformance graphwalker ir lsp murphi process stepper vet)
  target_compile_options(vervet_${reader} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
add_executable(fuzz_readers fuzz_readers.cpp ../unit/format_check.cpp)
target_link_libraries(fuzz_readers PRIVATE vervet_lsp vervet_model_file vervet_stepper Boost::json)
target_compile_definitions(fuzz_readers PRIVATE VERVET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer)
vervet_compile_options(fuzz_readers)
vervet_link_quickly(fuzz_readers)

function(vervet_fuzz runs)
  foreach(kind IN LISTS ARGN)
    file(GLOB seeds seeds/*.${kind} ../models/*/*.${kind})
    file(COPY ${seeds} DESTINATION ${kind})
    add_test(NAME fuzz.${kind} COMMAND fuzz_readers ${kind} -seed=1 -runs=${runs} -timeout=60 -verbosity=0)
    set_tests_properties(fuzz.${kind} PROPERTIES ENVIRONMENT VERVET_FUZZ=${kind})
  endforeach()
endfunction()

vervet_fuzz(1000 vet m json graphml trace)
vervet_fuzz(500 suite jsonl)
# These load a model for each input, and the stepper also compiles one for each expression.
vervet_fuzz(100 hidden lsp)
vervet_fuzz(20 step)
