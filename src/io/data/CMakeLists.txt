weft_need_plain_library(weft_needs::csv csv csv.h libcsv-dev
  "To do without weft::data, configure with -DWEFT_BUILD_DATA=OFF -DWEFT_BUILD_EXAMPLES=OFF.")

file(GLOB sources CONFIGURE_DEPENDS *.c)
weft_library(weft_data data ${sources} ../scene/numerals.c)
set_target_properties(weft_data PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(weft_data PUBLIC weft PRIVATE weft_needs::csv m)
