# Defines the target tensorglass-hdf5-library. A library from a folder is linked statically.
set(TENSORGLASS_HDF5 "" CACHE STRING
    "A folder with libhdf5's include/, lib/libhdf5.a and licenses/, or 'download' or 'system' (default: build/hdf5)")
set(hdf5Folder ${TENSORGLASS_HDF5})
find_program(CARGO cargo)
if(NOT hdf5Folder AND EXISTS ${PROJECT_SOURCE_DIR}/build/hdf5/lib/libhdf5.a)
    set(hdf5Folder ${PROJECT_SOURCE_DIR}/build/hdf5)
elseif(hdf5Folder STREQUAL download OR (NOT hdf5Folder AND SKBUILD AND CARGO))
    set(hdf5Folder ${PROJECT_BINARY_DIR}/hdf5)
    execute_process(COMMAND ${CMAKE_COMMAND} -DFOLDER=${hdf5Folder} -P ${CMAKE_CURRENT_LIST_DIR}/BuildHdf5.cmake
                    COMMAND_ERROR_IS_FATAL ANY)
endif()

add_library(tensorglass-hdf5-library INTERFACE)
if(NOT hdf5Folder OR hdf5Folder STREQUAL system)
    pkg_check_modules(Hdf5 REQUIRED IMPORTED_TARGET hdf5)
    target_link_libraries(tensorglass-hdf5-library INTERFACE PkgConfig::Hdf5)
    if(Hdf5_VERSION VERSION_LESS 2 AND NOT hdf5Folder)
        message(WARNING "libhdf5 is ${Hdf5_VERSION}, so this build will refuse much of what h5py writes with "
                        "libver='latest'. Run './dev libraries', or set TENSORGLASS_HDF5.")
    endif()
    return()
endif()

cmake_path(ABSOLUTE_PATH hdf5Folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
if(NOT EXISTS ${hdf5Folder}/include/hdf5.h OR NOT EXISTS ${hdf5Folder}/lib/libhdf5.a)
    message(FATAL_ERROR "${hdf5Folder} lacks include/hdf5.h or lib/libhdf5.a")
endif()
find_library(SZ_LIBRARY sz REQUIRED)
target_include_directories(tensorglass-hdf5-library SYSTEM INTERFACE ${hdf5Folder}/include)
target_link_libraries(tensorglass-hdf5-library INTERFACE ${hdf5Folder}/lib/libhdf5.a ${SZ_LIBRARY} z ${CMAKE_DL_LIBS})
file(GLOB licences ${hdf5Folder}/licenses/*)
install(FILES ${licences} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tensorglass/hdf5)
