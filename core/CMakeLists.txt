find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(CoreLibraries REQUIRED IMPORTED_TARGET libdeflate libxxhash zlib)
pkg_check_modules(Highway REQUIRED libhwy)
# A shared C++ library has many symbols to bind at every start, so its static archive is preferred.
find_library(PROTOBUF_LIBRARY NAMES libprotobuf-lite.a protobuf-lite REQUIRED)

add_library(tensorglass-core STATIC)
tensorglass_sources(tensorglass-core .)
tensorglass_precompile(tensorglass-core ${PROJECT_SOURCE_DIR}/core/engine/slicer.h ${PROJECT_SOURCE_DIR}/core/formats/format.h
                       ${PROJECT_SOURCE_DIR}/core/work/runtime.h)
target_link_libraries(tensorglass-core
    PUBLIC Qt6::Core fmt::fmt PkgConfig::CoreLibraries
    PRIVATE simdjson::simdjson)
# Only its headers: see os/vector_targets.cpp.
target_include_directories(tensorglass-core SYSTEM PUBLIC ${Highway_INCLUDE_DIRS})
# Each kernel is compiled once for each instruction set. Processors without SSE4 get the scalar code.
target_compile_definitions(tensorglass-core PUBLIC HWY_DISABLED_TARGETS=HWY_SSSE3)
tensorglass_load_on_first_use(tensorglass-core LIBARCHIVE libarchive)
tensorglass_load_on_first_use(tensorglass-core LIBZIP libzip)
# g++ cannot compile Highway's gathers without any optimisation.
target_compile_options(tensorglass-core PRIVATE $<$<CONFIG:Debug>:-Og>)
# The way from a program to its helpers is the same under any prefix, and in the build tree.
file(RELATIVE_PATH helperFolder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tensorglass)
set_property(TARGET tensorglass-core PROPERTY HELPER_FOLDER ${helperFolder})
target_compile_definitions(tensorglass-core PRIVATE TENSORGLASS_HELPER_FOLDER="${helperFolder}")
tensorglass_features()
if(TENSORGLASS_SANITIZE)
    tensorglass_instrument_core()
endif()
