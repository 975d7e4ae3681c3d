# A program of its own, as it replaces operator new.
add_executable(fuzz-tests)
tensorglass_sources(fuzz-tests ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(fuzz-tests PRIVATE tensorglass-test-support GTest::gtest)
add_test(NAME fuzz COMMAND fuzz-tests --gtest_brief=1)
