find_package(BZip2 REQUIRED)
pkg_check_modules(ZarrLibraries REQUIRED IMPORTED_TARGET libisal liblz4 liblzma)
target_link_libraries(tensorglass-core PRIVATE BZip2::BZip2 PkgConfig::ZarrLibraries)
