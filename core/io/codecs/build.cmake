find_package(BZip2 REQUIRED)
find_library(LZF_LIBRARY lzf REQUIRED)
pkg_check_modules(CodecLibraries REQUIRED IMPORTED_TARGET libisal liblz4 liblzma)
target_link_libraries(tensorglass-core PRIVATE BZip2::BZip2 PkgConfig::CodecLibraries ${LZF_LIBRARY})
