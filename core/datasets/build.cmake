qt_add_resources(tensorglass-core catalogue PREFIX /datasets BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${PROJECT_SOURCE_DIR}/resources/catalogue.json)
