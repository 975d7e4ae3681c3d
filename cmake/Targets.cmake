# Compiles each folder of TARGET as one unit, since most of the time goes on the headers that its files
# share. So two files of one folder cannot define the same private name.
function(tensorglass_unite target)
    foreach(source IN LISTS ARGN)
        cmake_path(NORMAL_PATH source OUTPUT_VARIABLE folder)
        cmake_path(GET folder PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(REPLACE / - group ${folder})
        # Highway includes a file of kernels once for each instruction set.
        if(NOT source MATCHES "_kernels\\.cpp$")
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    # g++ takes each joined file for a header, in which a private type would be a mistake.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endfunction()

# Gives TARGET our warnings, and every source file below the folders that follow.
function(tensorglass_sources target)
    foreach(folder IN LISTS ARGN)
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
        target_sources(${target} PRIVATE ${sources})
        tensorglass_unite(${target} ${sources})
    endforeach()
    # AUTOMOC misses a file that a glob has newly found, but runs again when a CMake file changes.
    file(CONFIGURE OUTPUT ${target}-sources.cmake CONTENT "# ${sources}")
    include(${CMAKE_CURRENT_BINARY_DIR}/${target}-sources.cmake)
    target_include_directories(${target} PUBLIC ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${target} PRIVATE TENSORGLASS_VERSION="${PROJECT_VERSION}")
    if(NOT target STREQUAL tensorglass-ui) # QCustomPlot's header needs Qt's keywords.
        target_compile_definitions(${target} PRIVATE QT_NO_KEYWORDS)
    endif()
    # Aggregates here have defaults, so leaving fields out is meant.
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers
                                             $<$<BOOL:${TENSORGLASS_WERROR}>:-Werror>)
endfunction()

# Precompiles the headers that nearly every file needs, and those that follow.
function(tensorglass_precompile target)
    target_precompile_headers(${target} PRIVATE <algorithm> <complex> <condition_variable> <functional> <map> <memory>
                                                <mutex> <span> <variant> <fmt/format.h> <QString>
                                                <array> <cmath> <filesystem> <numeric> <set> <unordered_map>
                                                <QRegularExpression> <QtEndian>)
    foreach(header IN ITEMS core/base/limits.h core/io/bytes/byte_source.h core/source/source.h core/work/job.h)
        target_precompile_headers(${target} PRIVATE ${PROJECT_SOURCE_DIR}/${header})
    endforeach()
    target_precompile_headers(${target} PRIVATE ${ARGN})
endfunction()

# For code that runs no inner loop: it compiles a quarter faster, and is no slower to use.
function(tensorglass_optimise_lightly target)
    if(NOT TENSORGLASS_SANITIZE)
        target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
    endif()
endfunction()

# Gives TARGET the headers of a pkg-config MODULE without linking it, and defines TENSORGLASS_<NAME> as the
# file that an os::SharedLibrary is to load. Its package must be listed in packaging/CMakeLists.txt.
function(tensorglass_load_on_first_use target name module)
    pkg_check_modules(${name} REQUIRED ${module})
    list(GET ${name}_LINK_LIBRARIES 0 library)
    file(REAL_PATH ${library} library)
    string(REGEX MATCH "[^/]+\\.so\\.[0-9]+" fileName ${library})
    if(NOT fileName)
        message(FATAL_ERROR "${module} must be a shared library with a version, but is ${library}")
    endif()
    cmake_path(REPLACE_FILENAME library ${fileName})
    set_property(GLOBAL APPEND PROPERTY TENSORGLASS_LOADED_ON_FIRST_USE ${library})
    target_include_directories(${target} SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
    target_compile_definitions(${target} PRIVATE TENSORGLASS_${name}="${fileName}")
endfunction()

# Reads each build.cmake below this folder: a feature names there the libraries that only it needs.
macro(tensorglass_features)
    file(GLOB_RECURSE features CONFIGURE_DEPENDS build.cmake)
    foreach(feature IN LISTS features)
        include(${feature})
    endforeach()
endmacro()
