# Flags that come after a parent project's, and undo its -ffast-math, -Ofast and their parts, which
# would remove Weft's checks for NaN and change its results. They also keep a * b + c from fusing.
function(weft_exact_arithmetic target scope)
  # SHELL: keeps CMake from dropping a flag that the parent has too. clang warns if -fno-fast-math
  # finds contraction on, and may turn it on itself, so that flag is on both sides.
  target_compile_options(${target} ${scope}
    "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:-ffp-contract=off -fno-fast-math -ffp-contract=off>")
  # gcc 12 fuses in spite of that when it vectorises a * c - b * d beside a * d + b * c, as in a
  # rotation. So it must not have the instructions.
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    target_compile_options(${target} ${scope}
      "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU>,$<COMPILE_LANG_AND_ID:CXX,GNU>>:SHELL:-mno-fma -mno-fma4 -mno-avx512f>")
  endif()
  # This undoes what is left of -Ofast.
  target_compile_options(${target} ${scope}
    $<$<OR:$<COMPILE_LANG_AND_ID:C,Clang>,$<COMPILE_LANG_AND_ID:CXX,Clang>>:-fdenormal-fp-math=ieee>)
  # A library that is linked with one of the three makes its whole process flush denormals to zero.
  # Only a later -O undoes -Ofast.
  target_link_options(${target} ${scope} "SHELL:-O3 -fno-fast-math -fno-unsafe-math-optimizations")
endfunction()

# weft::reproducible gives those flags to a user's target. They would undo its -fno-math-errno, which
# changes no result and lets square roots be taken in vectors, so that follows them.
add_library(weft_reproducible INTERFACE)
add_library(weft::reproducible ALIAS weft_reproducible)
set_target_properties(weft_reproducible PROPERTIES EXPORT_NAME reproducible)
weft_exact_arithmetic(weft_reproducible INTERFACE)
target_compile_options(weft_reproducible INTERFACE
  "$<$<COMPILE_LANGUAGE:C,CXX>:SHELL:-fno-math-errno>")

# The flags for all of the project's own code. None of them reaches a user's targets.
function(weft_own_code target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow
    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes -Wmissing-prototypes>
    $<$<BOOL:${WEFT_STRICT}>:-Werror>)
  weft_exact_arithmetic(${target} PRIVATE)
  if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_GREATER_EQUAL 10)
    # -Ofast allows them.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:C>:-fno-allow-store-data-races>)
  endif()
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
  # It lets square roots be taken in vectors, and changes no result.
  target_compile_options(${target} PRIVATE -fno-math-errno)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
endfunction()
