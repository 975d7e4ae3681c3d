add_executable(bench-window)
tensorglass_sources(bench-window ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(bench-window PRIVATE tensorglass-ui)
