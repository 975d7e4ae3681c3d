add_executable(bench-probe)
tensorglass_sources(bench-probe ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(bench-probe PRIVATE tensorglass-core)
