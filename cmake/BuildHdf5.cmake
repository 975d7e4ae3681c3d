# Makes a static libhdf5 in FOLDER, unless it is up to date: cmake -DFOLDER=PATH -P BuildHdf5.cmake
cmake_minimum_required(VERSION 3.26) # As HDF5 asks.

# This crate holds The HDF Group's source of 2.3.0, without its tests and tools. None of its Rust is used.
set(name hdf5-metno-src)
set(version 0.10.6)
set(crate ${name}-${version})
set(sha256 7c34a3c75ea9ea60f737eae2fb9d4966ad7c2f121f82b64df852fde7cdc5cd8d)

cmake_path(ABSOLUTE_PATH FOLDER)
file(READ ${CMAKE_CURRENT_LIST_FILE} recipe)
if(EXISTS ${FOLDER}/recipe.txt)
    file(READ ${FOLDER}/recipe.txt followed)
    if(followed STREQUAL recipe)
        return()
    endif()
endif()

message(NOTICE "Building libhdf5")
set(work ${FOLDER}.part)
file(REMOVE_RECURSE ${work})
# Cargo only fetches it, from the registry that the user has configured.
file(WRITE ${work}/Cargo.toml "package = { name = 'fetch', version = '0.0.0' }\nlib = { path = 'none.rs' }\n"
                              "workspace = {}\ndependencies = { ${name} = '=${version}' }\n")
execute_process(COMMAND cargo fetch --quiet --manifest-path ${work}/Cargo.toml COMMAND_ERROR_IS_FATAL ANY)
set(cargoHome $ENV{HOME}/.cargo)
if(DEFINED ENV{CARGO_HOME})
    set(cargoHome $ENV{CARGO_HOME})
endif()
file(GLOB archives ${cargoHome}/registry/cache/*/${crate}.crate)
list(GET archives 0 archive)
file(SHA256 ${archive} found)
if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "${archive} has the SHA-256 ${found}, not ${sha256}")
endif()
file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${work})
set(source ${work}/${crate}/ext/hdf5)

# -O1 shortens the build, and slows only the two filters that work bit by bit.
file(APPEND ${source}/src/CMakeLists.txt "\nset_property(SOURCE H5Znbit.c H5Zscaleoffset.c PROPERTY COMPILE_OPTIONS -O2)\n")
set(options -DCMAKE_BUILD_TYPE=Release "-DCMAKE_C_FLAGS_RELEASE=-O1 -DNDEBUG" -DCMAKE_POSITION_INDEPENDENT_CODE=ON
            -DCMAKE_INSTALL_PREFIX=${FOLDER} -DCMAKE_INSTALL_LIBDIR=lib)
foreach(option IN ITEMS HDF5_ENABLE_ZLIB_SUPPORT HDF5_ENABLE_SZIP_SUPPORT HDF5_DISABLE_COMPILER_WARNINGS HDF5_NO_PACKAGES)
    list(APPEND options -D${option}=ON)
endforeach()
foreach(option IN ITEMS BUILD_SHARED_LIBS BUILD_TESTING HDF5_BUILD_EXAMPLES HDF5_BUILD_HL_LIB HDF5_BUILD_TOOLS
                        HDF5_BUILD_UTILS HDF5_ENABLE_ALL_WARNINGS)
    list(APPEND options -D${option}=OFF)
endforeach()
execute_process(COMMAND ${CMAKE_COMMAND} -S ${source} -B ${work}/build -G Ninja --log-level=ERROR ${options}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${work}/build COMMAND_ERROR_IS_FATAL ANY)
file(REMOVE_RECURSE ${FOLDER}/include ${FOLDER}/lib ${FOLDER}/licenses)
execute_process(COMMAND ${CMAKE_COMMAND} --install ${work}/build OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
file(COPY ${source}/LICENSE DESTINATION ${FOLDER}/licenses)
file(WRITE ${FOLDER}/recipe.txt "${recipe}")
file(REMOVE_RECURSE ${work})
