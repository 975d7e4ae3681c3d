add_test(NAME install COMMAND ${CMAKE_CURRENT_LIST_DIR}/install_test.sh ${PROJECT_BINARY_DIR}
                              $<$<NOT:$<TARGET_EXISTS:tensorglass-arrow>>:no-arrow>)
add_test(NAME layers COMMAND ${CMAKE_COMMAND} -DCHECK=${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
                             -P ${CMAKE_CURRENT_LIST_DIR}/layers_test.cmake)
