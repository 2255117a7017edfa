# scripts/consumers builds these outside the checkout. Here they meet the warnings and the linters.
if(TARGET weft::json)
  add_library(consumers OBJECT sim.c pool.c exact.c scene.cpp)
  weft_own_code(consumers)
  target_compile_features(consumers PRIVATE cxx_std_20)
  target_link_libraries(consumers PRIVATE weft::json)
endif()
