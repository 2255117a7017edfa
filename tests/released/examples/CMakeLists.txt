# Builds the examples of a release, from the folder EXAMPLES, against an installed Weft. Their own
# CMakeLists.txt calls the two functions.
cmake_minimum_required(VERSION 3.21)
project(released C)

find_package(weft 1.0 REQUIRED COMPONENTS json)
find_package(PkgConfig REQUIRED)

function(weft_need_library prefix module)
  pkg_check_modules(${prefix} REQUIRED IMPORTED_TARGET ${module})
endfunction()

# With the release's warnings as errors, and Weft's headers not excused as the system's.
function(weft_own_code target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF NO_SYSTEM_FROM_IMPORTED ON)
  target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -ffp-contract=off)
endfunction()

add_subdirectory(${EXAMPLES} examples)
