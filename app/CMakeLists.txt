find_package(CLI11 REQUIRED)

add_executable(tensorglass-cli)
tensorglass_sources(tensorglass-cli cli)
tensorglass_precompile(tensorglass-cli)
target_link_libraries(tensorglass-cli PRIVATE tensorglass-core CLI11::CLI11)

add_executable(tensorglass)
tensorglass_sources(tensorglass window)
target_link_libraries(tensorglass PRIVATE tensorglass-ui)

install(TARGETS tensorglass tensorglass-cli)
