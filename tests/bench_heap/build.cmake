add_library(bench-heap MODULE)
tensorglass_sources(bench-heap ${CMAKE_CURRENT_LIST_DIR})
set_target_properties(bench-heap PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
