# vervet_add_specs(<file or folder>...
#                  [PREFIX <text>]            of the tests' names; "spec." unless given
#                  [EXCLUDE <regex>]          files to leave out of the folders
#                  [DEFINES <NAME=VALUE>...]  constants, which each of the specs must have
#                  [OPTIONS <option>...]      more options for each command
#                  [MIN_SCORE <percent>]      adds a test NAME.mutate, which needs this mutation score
#                  [REPORT_DIR <folder>]      where each check leaves NAME.xml, in JUnit's format
#                  [TIMEOUT <seconds>])
#
# Registers a CTest test, labelled "vervet", for each file and for each .vet file under a folder.
# The program is VERVET_EXECUTABLE if that is set, else the project's own target, else `vervet` on the PATH.
include_guard(GLOBAL)

function(_vervet_program result)
  foreach(target vervet_program vervet::program)
    if(NOT VERVET_EXECUTABLE AND TARGET ${target})
      set(${result} $<TARGET_FILE:${target}> PARENT_SCOPE)
      return()
    endif()
  endforeach()
  find_program(VERVET_EXECUTABLE vervet HINTS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../../bin" REQUIRED)
  set(${result} "${VERVET_EXECUTABLE}" PARENT_SCOPE)
endfunction()

function(vervet_add_specs)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "PREFIX;EXCLUDE;MIN_SCORE;REPORT_DIR;TIMEOUT" "DEFINES;OPTIONS")
  if(NOT arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "vervet_add_specs needs a file or a folder")
  endif()
  if(NOT DEFINED arg_PREFIX)
    set(arg_PREFIX "spec.")
  endif()
  _vervet_program(program)
  list(TRANSFORM arg_DEFINES PREPEND "--define=")

  foreach(given IN LISTS arg_UNPARSED_ARGUMENTS)
    get_filename_component(path "${given}" ABSOLUTE)
    if(IS_DIRECTORY "${path}")
      set(folder "${path}")
      file(GLOB_RECURSE specs CONFIGURE_DEPENDS FOLLOW_SYMLINKS RELATIVE "${folder}" "${folder}/*.vet")
      if(DEFINED arg_EXCLUDE)
        list(FILTER specs EXCLUDE REGEX "${arg_EXCLUDE}")
      endif()
    elseif(EXISTS "${path}")
      get_filename_component(folder "${path}" DIRECTORY)
      get_filename_component(specs "${path}" NAME)
    else()
      set(specs "")
    endif()
    if(NOT specs)
      message(FATAL_ERROR "vervet_add_specs: there is no spec at ${path}")
    endif()

    foreach(spec IN LISTS specs)
      string(REGEX REPLACE "\\.[^./]*$" "" name "${spec}")
      string(REPLACE "/" "." name "${arg_PREFIX}${name}")
      set(report "")
      if(DEFINED arg_REPORT_DIR)
        get_filename_component(reports "${arg_REPORT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
        file(MAKE_DIRECTORY "${reports}")
        set(report "--report=junit=${reports}/${name}.xml")
      endif()
      set(tests "${name}")
      add_test(NAME "${name}" COMMAND "${program}" check "${folder}/${spec}" ${arg_DEFINES} ${arg_OPTIONS} ${report})
      if(DEFINED arg_MIN_SCORE)
        list(APPEND tests "${name}.mutate")
        add_test(NAME "${name}.mutate"
                 COMMAND "${program}" mutate "${folder}/${spec}" ${arg_DEFINES} ${arg_OPTIONS} --min-score ${arg_MIN_SCORE})
      endif()
      set_tests_properties(${tests} PROPERTIES LABELS vervet)
      if(DEFINED arg_TIMEOUT)
        set_tests_properties(${tests} PROPERTIES TIMEOUT ${arg_TIMEOUT})
      endif()
    endforeach()
  endforeach()
endfunction()
