find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(CoreLibraries REQUIRED IMPORTED_TARGET libdeflate libpng libxxhash zlib)
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET blosc libzstd)
pkg_check_modules(Highway REQUIRED libhwy)
# A shared C++ library has many symbols to bind at every start, so its static archive is preferred.
find_library(PROTOBUF_LIBRARY NAMES libprotobuf-lite.a protobuf-lite REQUIRED)

add_library(tensorglass-core STATIC)
tensorglass_sources(tensorglass-core .)
tensorglass_precompile(tensorglass-core)
target_link_libraries(tensorglass-core
    PUBLIC Qt6::Core fmt::fmt PkgConfig::CoreLibraries
    PRIVATE PkgConfig::Codecs simdjson::simdjson)
# Only its headers: see os/vector_targets.cpp.
target_include_directories(tensorglass-core SYSTEM PUBLIC ${Highway_INCLUDE_DIRS})
tensorglass_load_on_first_use(tensorglass-core LIBARCHIVE libarchive)
tensorglass_load_on_first_use(tensorglass-core LIBZIP libzip)
# g++ cannot compile Highway's gathers without any optimisation.
target_compile_options(tensorglass-core PRIVATE $<$<CONFIG:Debug>:-Og>)
tensorglass_features()
if(TENSORGLASS_SANITIZE)
    tensorglass_instrument_core()
endif()
