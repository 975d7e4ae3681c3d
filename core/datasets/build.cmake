pkg_check_modules(XxHash REQUIRED IMPORTED_TARGET libxxhash)
target_link_libraries(tensorglass-core PRIVATE PkgConfig::XxHash)

qt_add_resources(tensorglass-core catalogue PREFIX /datasets BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/catalogue.json)
