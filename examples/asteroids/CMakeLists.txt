enable_language(CXX)

add_library(asteroids_model STATIC model.cpp)
target_compile_features(asteroids_model PUBLIC cxx_std_20)
# g++ warns of each member that designators leave out.
target_compile_options(asteroids_model PUBLIC -Wno-missing-field-initializers)
target_compile_options(asteroids_model PRIVATE ${WEFT_MODEL_OPTIONS})
target_include_directories(asteroids_model PUBLIC ..)
weft_example_code(asteroids_model)

add_executable(asteroids main.cpp)
weft_example_code(asteroids)
target_link_libraries(asteroids PRIVATE asteroids_model example_common example_one_rank)
set_target_properties(asteroids PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)
