# The language level and warnings of all our own code.
function(vervet_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 misreads std::string concatenation (its bug 105329)
    $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage> # in a unity build, GCC takes each source file for a header
    $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations> # Clang 19 blames us for libstdc++ 12's stable_sort
    $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576> # collecting garbage is a tenth of its time
    -ffunction-sections -fdata-sections $<$<BOOL:${VERVET_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()

# Compiles a target's files as one. Most of the time of a build goes to reading and instantiating the same headers.
function(vervet_unity_build target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${VERVET_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# Makes the folder checker/PATH a library, named vervet_ and the last part of PATH. Its headers are reached through a
# folder that holds nothing else, so a component can include only from those that it USES.
# FOLDERS names the subfolders that are part of the library.
function(vervet_component path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES;LIBRARIES")
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH parent)
  set(folder ${PROJECT_SOURCE_DIR}/checker/${path})
  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${folder} ${headers}/${path} SYMBOLIC)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(subfolder IN LISTS arg_FOLDERS)
    file(GLOB more_sources CONFIGURE_DEPENDS ${folder}/${subfolder}/*.cpp)
    list(APPEND sources ${more_sources})
  endforeach()
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  list(TRANSFORM arg_USES PREPEND vervet_)

  add_library(vervet_${name} STATIC ${sources})
  target_include_directories(vervet_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)
  target_link_libraries(vervet_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt Boost::headers ${arg_LIBRARIES})
  target_include_directories(vervet_${name} SYSTEM PRIVATE ${VERVET_XXHASH_INCLUDE_DIR})
  vervet_compile_options(vervet_${name})
  vervet_unity_build(vervet_${name})
endfunction()

# Lists the static libraries that `target` is or links, as far as their names lead through targets that match `pattern`.
function(vervet_archives_of target pattern result)
  set(archives "")
  set(seen "")
  set(pending ${target})
  while(pending)
    list(POP_FRONT pending target)
    if(target IN_LIST seen OR NOT target MATCHES "${pattern}")
      continue()
    endif()
    list(APPEND seen ${target})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "STATIC_LIBRARY")
      list(APPEND archives ${target})
    endif()
    get_property(used TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES)
    list(TRANSFORM used REPLACE "^\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2")
    list(APPEND pending ${used})
  endwhile()
  set(${result} ${archives} PARENT_SCOPE)
endfunction()

# Linking all of LLVM takes the default linker ten times as long.
function(vervet_link_quickly target)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=lld VERVET_HAS_LLD)
  target_link_options(${target} PRIVATE -Wl,--gc-sections $<$<BOOL:${VERVET_HAS_LLD}>:-fuse-ld=lld>)
endfunction()
