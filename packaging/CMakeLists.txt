set(id org.tensorglass.Tensorglass)
set(share ${CMAKE_INSTALL_DATADIR})
set(root ${PROJECT_SOURCE_DIR})
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME desktop)

# For wheel/bundle.py: the folder of Qt's plugins, and then each library that is loaded on first use.
cmake_path(ABSOLUTE_PATH QT6_INSTALL_PLUGINS BASE_DIRECTORY ${QT6_INSTALL_PREFIX} OUTPUT_VARIABLE plugins)
get_property(loaded GLOBAL PROPERTY TENSORGLASS_LOADED_ON_FIRST_USE)
string(JOIN "\n" loaded ${plugins} ${loaded})
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/loaded.txt "${loaded}\n")

install(FILES ${id}.desktop DESTINATION ${share}/applications)
install(FILES ${id}.metainfo.xml DESTINATION ${share}/metainfo)
install(FILES ${id}.xml DESTINATION ${share}/mime/packages)
install(FILES ${root}/resources/icons/tensorglass.svg DESTINATION ${share}/icons/hicolor/scalable/apps RENAME ${id}.svg)
install(FILES ${root}/resources/icons/tensorglass.png DESTINATION ${share}/icons/hicolor/128x128/apps RENAME ${id}.png)

# Compressed, as Debian wants them.
function(install_compressed file destination)
    set(compressed ${CMAKE_CURRENT_BINARY_DIR}/${file}.gz)
    add_custom_command(OUTPUT ${compressed} DEPENDS ${file} VERBATIM
                       COMMAND ${CMAKE_COMMAND} -E copy ${CMAKE_CURRENT_SOURCE_DIR}/${file} ${file}.copy
                       COMMAND gzip --best --no-name --force ${file}.copy
                       COMMAND ${CMAKE_COMMAND} -E rename ${file}.copy.gz ${compressed})
    add_custom_target(compress-${file} ALL DEPENDS ${compressed})
    install(FILES ${compressed} DESTINATION ${destination})
endfunction()
install_compressed(tensorglass.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_compressed(tensorglass-cli.1 ${CMAKE_INSTALL_MANDIR}/man1)

# Laid out as in the source, so that the links between the pages hold.
set(manual ${CMAKE_INSTALL_DATAROOTDIR}/doc/tensorglass)
install(FILES ${root}/README.md ${root}/CHANGELOG.md copyright DESTINATION ${manual})
install(FILES ${root}/resources/sample/README.md DESTINATION ${manual}/resources/sample)
install(DIRECTORY ${root}/docs DESTINATION ${manual})
install_compressed(changelog ${manual})
if(arrowPrivateFolder)
    install(FILES lintian-overrides DESTINATION ${share}/lintian/overrides RENAME tensorglass)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tensorglass)
set(CPACK_PACKAGE_CONTACT "Tensorglass maintainers <maintainers@tensorglass.invalid>" CACHE STRING "The packager")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "explorer for tensors and datasets")
set(CPACK_PACKAGE_DESCRIPTION "Shows any slice of an array as a heatmap, image, montage, line or table,
and exports it. It reads safetensors, PyTorch, GGUF, ONNX, HDF5, NetCDF,
Zarr, NumPy, MATLAB, TIFF, NIfTI, Hpt, IDX, twml, TFRecord, Parquet, Arrow
and CSV files, folders and tars of pictures, and Vineyard stores.
A command line is included.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# The linked libraries are found by dpkg-shlibdeps. These are loaded at run time.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, ca-certificates, libarchive13, libblosc1, libcurl4 (>= 7.87), \
libgif7, libisal2, libjpeg62-turbo, libpng16-16, libproxy1v5, libtiff6, libwebpdemux2, libzip4")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "fonts-dejavu-core, openssh-client, qt6-wayland")
include(CPack)
