add_executable(window-probe)
tensorglass_sources(window-probe ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(window-probe PRIVATE tensorglass-ui)
