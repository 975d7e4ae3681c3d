# It is loaded on first use. 4.5 brought error handlers for each file, and this version of the library's name.
pkg_check_modules(LIBTIFF REQUIRED libtiff-4>=4.5)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/libtiff_codecs.cpp PROPERTIES
                            COMPILE_DEFINITIONS TENSORGLASS_LIBTIFF="libtiff.so.6"
                            INCLUDE_DIRECTORIES "${LIBTIFF_INCLUDE_DIRS}")
