add_executable(bench-scroll)
tensorglass_sources(bench-scroll ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(bench-scroll PRIVATE tensorglass-ui)
