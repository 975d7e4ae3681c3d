find_package(fmt REQUIRED)
find_package(simdjson REQUIRED)
pkg_check_modules(CoreLibraries REQUIRED IMPORTED_TARGET libarchive libdeflate libhwy libpng libxxhash libzip zlib)
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET blosc libzstd)

add_library(tensorglass-core STATIC)
tensorglass_sources(tensorglass-core .)
tensorglass_precompile(tensorglass-core)
target_link_libraries(tensorglass-core
    PUBLIC Qt6::Core Qt6::Network fmt::fmt PkgConfig::CoreLibraries
    PRIVATE PkgConfig::Codecs simdjson::simdjson)
# g++ cannot compile Highway's gathers without any optimisation.
target_compile_options(tensorglass-core PRIVATE $<$<CONFIG:Debug>:-Og>)
tensorglass_features()
if(TENSORGLASS_SANITIZE)
    tensorglass_instrument_core()
endif()
