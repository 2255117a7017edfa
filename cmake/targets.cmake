# The flags for all of the project's own code. None of them reaches a user's targets.
function(weft_own_code target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -ffp-contract=off
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<BOOL:${WEFT_STRICT}>:-Werror>)
endfunction()

# Private functions have short names in the source, such as table_reserve. A generated header
# renames each one that a private header declares, so that only weft_ symbols reach a user's link.
file(GLOB_RECURSE weft_private_headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/jobs/*.h ${PROJECT_SOURCE_DIR}/src/*.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${weft_private_headers})
set(weft_renames "")
foreach(header IN LISTS weft_private_headers)
  file(STRINGS ${header} declarations REGEX "^[A-Za-z][A-Za-z0-9_ ]* \\**[a-z0-9_]+\\(")
  list(FILTER declarations EXCLUDE REGEX "^(static|typedef) ")
  foreach(declaration IN LISTS declarations)
    if(declaration MATCHES "([a-z0-9_]+)\\(")
      string(APPEND weft_renames "#define ${CMAKE_MATCH_1} weft_private_${CMAKE_MATCH_1}\n")
    endif()
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/private_names.h CONTENT "${weft_renames}")

# For a target that includes the private headers.
function(weft_private_code target)
  weft_own_code(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${WEFT_CK_INCLUDE_DIRS})
  target_compile_options(${target} PRIVATE "SHELL:-include \"${PROJECT_BINARY_DIR}/private_names.h\"")
endfunction()

# One of the libraries, known to users as weft::<alias>.
function(weft_library target alias)
  add_library(${target} ${ARGN})
  add_library(weft::${alias} ALIAS ${target})
  weft_private_code(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${alias} POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  # Calls within a library inline as they would in a program, and calls between two skip the PLT.
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()
