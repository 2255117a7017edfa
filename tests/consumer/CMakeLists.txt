# scripts/consumers builds these outside the checkout. Here they meet the warnings and the linters.
if(TARGET weft::json AND NOT CMAKE_C_FLAGS MATCHES "sanitize=")
  add_library(consumers OBJECT sim.c pool.c exact.c scene.cpp table.c)
  weft_own_code(consumers)
  target_compile_features(consumers PRIVATE cxx_std_20)
  target_link_libraries(consumers PRIVATE weft::json)
endif()
