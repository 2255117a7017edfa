# Stops the configure step, and says what to install.
function(weft_missing what package)
  message(FATAL_ERROR "Weft needs ${what}. On Debian and Ubuntu: apt install ${package}\n${ARGN}")
endfunction()

# Makes the target PkgConfig::<prefix>. Further arguments say how to do without the library.
function(weft_need_library prefix module package)
  pkg_check_modules(${prefix} QUIET IMPORTED_TARGET GLOBAL ${module})
  if(NOT ${prefix}_FOUND)
    weft_missing("the library ${module}" ${package} ${ARGN})
  endif()
endfunction()

# Makes an interface target for a library that is only headers.
function(weft_need_header target header package)
  string(TOUPPER ${target}_INCLUDE_DIR folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    weft_missing("the header ${header}" ${package})
  endif()
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${${folder}})
endfunction()

# Makes an imported target for a library that pkg-config does not know.
function(weft_need_plain_library target name header package)
  string(TOUPPER WEFT_${name} prefix)
  find_library(${prefix}_LIBRARY ${name})
  find_path(${prefix}_INCLUDE_DIR ${header})
  if(NOT ${prefix}_LIBRARY OR NOT ${prefix}_INCLUDE_DIR)
    weft_missing("the library lib${name}" ${package} ${ARGN})
  endif()
  add_library(${target} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${${prefix}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${prefix}_INCLUDE_DIR})
endfunction()

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  weft_missing(pkg-config pkg-config)
endif()
weft_need_library(WEFT_CK ck libck-dev)
weft_need_header(weft_xxhash xxhash.h libxxhash-dev)
weft_need_header(weft_random123 Random123/philox.h librandom123-dev)
