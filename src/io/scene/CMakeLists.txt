weft_need_library(WEFT_JANSSON jansson>=2.11 libjansson-dev
  "To do without JSON scenes, configure with -DWEFT_BUILD_JSON=OFF.")

weft_library(weft_json json
  apply.c item.c load.c numerals.c output.c parents.c parse.c place.c plan.c print.c value.c)
set_target_properties(weft_json PROPERTIES C_VISIBILITY_PRESET hidden)
target_link_libraries(weft_json PUBLIC weft PRIVATE PkgConfig::WEFT_JANSSON m)
