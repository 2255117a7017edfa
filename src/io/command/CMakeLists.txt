# All but main, so that the tests can give it damaged files without starting a process for each.
add_library(weft_command_parts OBJECT diff.c export.c info.c outline.c say.c units.c)
weft_private_code(weft_command_parts)
target_link_libraries(weft_command_parts PUBLIC weft_data PRIVATE weft_xxhash)

add_executable(weft_command main.c)
weft_private_code(weft_command)
target_link_libraries(weft_command PRIVATE weft_command_parts)
set_target_properties(weft_command PROPERTIES OUTPUT_NAME weft RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
