add_library(vineyard-test-support STATIC)
tensorglass_sources(vineyard-test-support ${CMAKE_CURRENT_LIST_DIR}/support)
target_link_libraries(vineyard-test-support PUBLIC tensorglass-test-support)
target_compile_definitions(vineyard-test-support PRIVATE TENSORGLASS_ROOT="${PROJECT_SOURCE_DIR}")

add_executable(vineyard-tests ${PROJECT_SOURCE_DIR}/tests/core/main.cpp)
tensorglass_sources(vineyard-tests ${CMAKE_CURRENT_LIST_DIR}/core)
tensorglass_precompile(vineyard-tests <gmock/gmock.h>)
target_link_libraries(vineyard-tests PRIVATE vineyard-test-support GTest::gmock)
add_dependencies(vineyard-tests tensorglass-cli)
target_link_libraries(ui-tests PRIVATE vineyard-test-support)

set(isolated ${CMAKE_CURRENT_LIST_DIR}/isolated.sh)
set(needPorts */Rpc:Fetching.*:Cluster.*)
add_test(NAME vineyard COMMAND vineyard-tests --gtest_filter=-${needPorts})
add_test(NAME vineyard-rpc COMMAND ${isolated} $<TARGET_FILE:vineyard-tests> --gtest_filter=${needPorts})
add_test(NAME vineyard-rpc-window
    COMMAND ${isolated} $<TARGET_FILE:ui-tests> VineyardTest statesTheSizeBeforeItSpools)
set_tests_properties(vineyard-rpc vineyard-rpc-window PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED;SKIP  ")
# CTest hides a skipped test's output, so this gives the reason after its summary.
file(WRITE ${PROJECT_BINARY_DIR}/CTestCustom.cmake "set(CTEST_CUSTOM_POST_TEST [[\"${isolated}\" true]])\n")
