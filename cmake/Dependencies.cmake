find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
if(PROJECT_IS_TOP_LEVEL)
  set(Boost_USE_STATIC_LIBS ON)
endif()
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_path(VERVET_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

if(NOT VERVET_BUILD_PROGRAM)
  return()
endif()

find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS program_options)
find_package(pugixml REQUIRED)

enable_language(C) # for the checks in LLVM's own package
# Debian and Ubuntu keep each LLVM in a folder of its own.
find_package(LLVM CONFIG REQUIRED HINTS /usr/lib/llvm-19 /usr/lib/llvm-20 /usr/lib/llvm-18)
if(LLVM_VERSION_MAJOR LESS 18)
  message(FATAL_ERROR "vervet needs LLVM 18 or later, and found ${LLVM_PACKAGE_VERSION}. Set LLVM_DIR.")
endif()
# Static, because loading the shared library takes longer than checking a small model.
llvm_map_components_to_libnames(llvm_libraries orcjit passes ${LLVM_NATIVE_ARCH}CodeGen)
add_library(vervet_llvm INTERFACE)
target_include_directories(vervet_llvm SYSTEM INTERFACE "$<BUILD_INTERFACE:${LLVM_INCLUDE_DIRS}>")
# The users of an installed vervet::models link the shared library, which is quicker, and needs no LLVM headers.
list(TRANSFORM llvm_libraries REPLACE "^.+$" "$<BUILD_INTERFACE:\\0>")
target_link_libraries(vervet_llvm INTERFACE ${llvm_libraries} $<INSTALL_INTERFACE:vervet::shared_llvm>)

# The line editor and what it needs are static where they can be, so that no command starts more slowly.
add_library(vervet_libedit INTERFACE)
find_library(VERVET_LIBEDIT NAMES libedit.a edit REQUIRED)
target_link_libraries(vervet_libedit INTERFACE ${VERVET_LIBEDIT})
foreach(name tinfo bsd md)
  find_library(VERVET_LIB_${name} NAMES lib${name}.a ${name})
  if(VERVET_LIB_${name})
    target_link_libraries(vervet_libedit INTERFACE ${VERVET_LIB_${name}})
  endif()
endforeach()
