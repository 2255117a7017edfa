# The flags for all of the project's own code. None of them reaches a user's targets.
function(weft_own_code target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -ffp-contract=off
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<BOOL:${WEFT_STRICT}>:-Werror>)
endfunction()


# For a target that includes the private headers.
function(weft_private_code target)
  weft_own_code(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
  target_include_directories(${target} SYSTEM PRIVATE ${WEFT_CK_INCLUDE_DIRS})
  target_compile_definitions(${target} PRIVATE $<$<BOOL:${WEFT_ASSERTIONS}>:WEFT_ASSERTIONS>)
endfunction()

# One of the libraries, known to users as weft::<alias>.
function(weft_library target alias)
  add_library(${target} ${ARGN})
  add_library(weft::${alias} ALIAS ${target})
  weft_private_code(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${alias} POSITION_INDEPENDENT_CODE ON
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # Calls within a library inline as they would in a program, and calls between two skip the PLT.
  target_compile_options(${target} PRIVATE -Wcast-qual)
  target_compile_options(${target} PRIVATE -fno-semantic-interposition -fno-plt)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()
