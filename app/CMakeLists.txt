find_package(CLI11 REQUIRED)

add_executable(tensorglass-cli)
tensorglass_sources(tensorglass-cli cli)
tensorglass_optimise_lightly(tensorglass-cli)
target_link_libraries(tensorglass-cli PRIVATE tensorglass-core CLI11::CLI11)

add_executable(tensorglass)
tensorglass_sources(tensorglass window)
tensorglass_optimise_lightly(tensorglass)
target_link_libraries(tensorglass PRIVATE tensorglass-ui)

install(TARGETS tensorglass tensorglass-cli)

# With this folder in PYTHONPATH, the Python package runs from the build tree.
set(package ${PROJECT_BINARY_DIR}/python/tensorglass)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package}/_programs)
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/python/tensorglass python/tensorglass/*.py
     python/tensorglass/py.typed)
foreach(module IN LISTS modules)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/python/tensorglass/${module} ${package}/${module} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/_programs/bin SYMBOLIC)

# libhdf5 is linked only into this helper, which has no Qt.
find_package(fmt REQUIRED)
set(borrowed ../core/base/error.cpp ../core/array/shape.cpp ../core/formats/hdf5/helper/channel.cpp
             ../core/os/file.cpp ../core/os/socket.cpp ../core/os/this_process.cpp)
add_executable(tensorglass-hdf5 ${borrowed})
set_source_files_properties(${borrowed} PROPERTIES UNITY_GROUP core)
tensorglass_sources(tensorglass-hdf5 hdf5)
tensorglass_optimise_lightly(tensorglass-hdf5)
target_link_libraries(tensorglass-hdf5 PRIVATE tensorglass-hdf5-messages fmt::fmt tensorglass-hdf5-library)
target_compile_definitions(tensorglass-hdf5 PRIVATE H5_USE_110_API)
if(TENSORGLASS_SANITIZE)
    target_compile_definitions(tensorglass-hdf5 PRIVATE TENSORGLASS_SANITIZED)
    # That check opens a pipe, and the helper may open nothing.
    target_compile_options(tensorglass-hdf5 PRIVATE -fno-sanitize=vptr)
    target_compile_options(tensorglass-hdf5-messages PRIVATE -fno-sanitize=vptr)
endif()
get_target_property(helperFolder tensorglass-core HELPER_FOLDER)
cmake_path(ABSOLUTE_PATH helperFolder BASE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} NORMALIZE)
set_target_properties(tensorglass-hdf5 PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${helperFolder})
add_dependencies(tensorglass-core tensorglass-hdf5)
install(TARGETS tensorglass-hdf5 DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/tensorglass)

# So is Apache Arrow, whose libraries export their own simdjson, Thrift and protobuf.
if(NOT TARGET tensorglass-arrow-libraries)
    file(REMOVE ${helperFolder}/tensorglass-arrow)
    return()
endif()
set(borrowed ../core/base/error.cpp ../core/array/dtype.cpp ../core/os/channel.cpp ../core/os/file.cpp
             ../core/os/socket.cpp ../core/os/this_process.cpp)
add_executable(tensorglass-arrow ${borrowed})
set_source_files_properties(${borrowed} PROPERTIES UNITY_GROUP core)
tensorglass_sources(tensorglass-arrow arrow)
target_link_libraries(tensorglass-arrow PRIVATE tensorglass-arrow-libraries fmt::fmt)
if(TENSORGLASS_SANITIZE)
    target_compile_definitions(tensorglass-arrow PRIVATE TENSORGLASS_SANITIZED)
endif()
set_target_properties(tensorglass-arrow PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${helperFolder})
if(arrowPrivateFolder)
    file(RELATIVE_PATH toLibraries ${CMAKE_INSTALL_FULL_LIBEXECDIR}/tensorglass
         ${CMAKE_INSTALL_FULL_LIBDIR}/tensorglass/arrow)
    set_target_properties(tensorglass-arrow PROPERTIES INSTALL_RPATH $ORIGIN/${toLibraries})
endif()
add_dependencies(tensorglass-core tensorglass-arrow)
install(TARGETS tensorglass-arrow DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/tensorglass)
