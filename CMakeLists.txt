cmake_minimum_required(VERSION 3.22)
project(Tensorglass VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
option(BUILD_TESTING "Build the tests" ON)
option(TENSORGLASS_WERROR "Treat warnings as errors" OFF)
set(TENSORGLASS_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# Nothing is exported, so the compiler need not keep each inline function, nor the loader look it up.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
# By default g++ collects its garbage from 128 MiB on, which takes a sixth of the build.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)

# What a wheel holds. The rest is the component `desktop`.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
include(GNUInstallDirs)
include(cmake/Targets.cmake)
if(TENSORGLASS_SANITIZE)
    include(cmake/Sanitizers.cmake)
endif()

find_package(Qt6 6.4 REQUIRED COMPONENTS Core Gui PrintSupport Widgets)
find_package(PkgConfig REQUIRED)
include(cmake/Arrow.cmake)
include(cmake/Hdf5.cmake)

file(GLOB_RECURSE layered CONFIGURE_DEPENDS core/*.cpp core/*.h ui/*.cpp ui/*.h app/*.cpp app/*.h)
add_custom_command(OUTPUT layers-checked DEPENDS ${layered} cmake/CheckLayers.cmake COMMENT "Checking the layers"
                   COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake
                   COMMAND ${CMAKE_COMMAND} -E touch layers-checked VERBATIM)
add_custom_target(layers ALL DEPENDS layers-checked)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)
if(BUILD_TESTING)
    enable_testing()
    add_subdirectory(tests)
endif()
