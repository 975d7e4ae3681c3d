find_package(GTest REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Network Test)
pkg_check_modules(Archivers REQUIRED IMPORTED_TARGET blosc libarchive libisal libzip)
if(TENSORGLASS_SANITIZE MATCHES address) # As g++ does, for the tests that cap memory.
    add_compile_definitions(__SANITIZE_ADDRESS__=1)
endif()

add_library(tensorglass-test-support STATIC)
tensorglass_sources(tensorglass-test-support support)
target_link_libraries(tensorglass-test-support PUBLIC tensorglass-core PkgConfig::Archivers Qt6::Network)
target_compile_definitions(tensorglass-test-support PRIVATE
    TENSORGLASS_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures"
    TENSORGLASS_PROGRAMS="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")

add_executable(core-tests)
tensorglass_sources(core-tests core)
tensorglass_precompile(core-tests <gmock/gmock.h>)
target_link_libraries(core-tests PRIVATE tensorglass-test-support GTest::gmock Qt6::Gui)
add_dependencies(core-tests tensorglass-cli)
add_test(NAME core COMMAND core-tests --gtest_brief=1)
# The sanitizers see only what clang makes. These settings let glibc notice a write to freed memory in g++'s code.
add_test(NAME core-heap COMMAND core-tests --gtest_brief=1 --gtest_filter=BadInput.*:RecordDamage.*)
set_tests_properties(core-heap PROPERTIES ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=90)

tensorglass_features()

# Optimising the tests' own code would take far longer than it saves.
foreach(suite core-tests fuzz-tests stress-tests ui-tests vineyard-tests)
    target_compile_options(${suite} PRIVATE -O0)
endforeach()
