# The program as one static file, at static/vervet in the build folder. It is linked from the program's own objects.
# There is no such target on a system that lacks a static library.
foreach(name c stdc++ pugixml z zstd edit)
  find_library(VERVET_STATIC_${name} lib${name}.a HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  if(NOT VERVET_STATIC_${name})
    return()
  endif()
endforeach()

# The targets of LLVM, fmt and pugixml would bring shared libraries, so only the archives are named.
vervet_archives_of(vervet_cli "^(vervet_|LLVM)" archives)
list(TRANSFORM archives REPLACE "^.+$" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)

add_executable(vervet_static EXCLUDE_FROM_ALL static_support.cpp $<TARGET_OBJECTS:vervet_program>)
set_target_properties(vervet_static PROPERTIES OUTPUT_NAME vervet RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/static)
add_dependencies(vervet_static vervet_program)
target_include_directories(vervet_static SYSTEM PRIVATE $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(vervet_static PRIVATE -Wl,--start-group ${files} -Wl,--end-group
  ${VERVET_STATIC_pugixml} ${VERVET_STATIC_z} ${VERVET_STATIC_zstd} Boost::json Boost::program_options vervet_libedit)
target_link_options(vervet_static PRIVATE -static -s)
vervet_compile_options(vervet_static)
vervet_link_quickly(vervet_static)
if(VERVET_BUILD_TESTS AND NOT VERVET_SANITIZER)
  set_target_properties(vervet_static PROPERTIES EXCLUDE_FROM_ALL OFF)
endif()
