# Defines the target tensorglass-arrow-libraries, if Apache Arrow can be had. Libraries from a folder are
# installed with the programs, and arrowPrivateFolder then says where.
set(TENSORGLASS_ARROW "" CACHE PATH "A folder with Apache Arrow's include/, lib/ and licenses/ (default: build/arrow)")
set(arrowFolder ${TENSORGLASS_ARROW})
if(NOT arrowFolder AND EXISTS ${PROJECT_SOURCE_DIR}/build/arrow/include)
    set(arrowFolder ${PROJECT_SOURCE_DIR}/build/arrow)
endif()
set(arrowLibraries ${arrowFolder}/lib)
set(arrowLicences ${arrowFolder}/licenses/*)
if(NOT arrowFolder AND SKBUILD) # pip installs pyarrow for the build, where the Python is recent enough.
    execute_process(COMMAND ${Python_EXECUTABLE} -c
                            "import importlib.metadata as m; print(m.distribution('pyarrow').locate_file('pyarrow'))"
                    OUTPUT_VARIABLE arrowFolder OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    set(arrowLibraries ${arrowFolder})
    set(arrowLicences ${arrowFolder}-*.dist-info/licenses/*)
endif()

if(NOT arrowFolder)
    find_package(Arrow QUIET)
    find_package(Parquet QUIET)
    # It is asked here, since Arrow's own test of versions refuses a later major one.
    if(TARGET Parquet::parquet_shared AND Parquet_VERSION VERSION_GREATER_EQUAL 27)
        add_library(tensorglass-arrow-libraries INTERFACE)
        target_link_libraries(tensorglass-arrow-libraries INTERFACE Parquet::parquet_shared Arrow::arrow_shared)
    else()
        message(WARNING "Apache Arrow 27 or later, with Parquet, was not found, so this build will refuse Parquet and "
                        "Arrow files. Install it, or run './dev libraries', or set TENSORGLASS_ARROW to its folder.")
    endif()
    return()
endif()

add_library(tensorglass-arrow-libraries INTERFACE)
target_include_directories(tensorglass-arrow-libraries SYSTEM INTERFACE ${arrowFolder}/include)
# Two folders deep, or CPack would take them for public libraries and call ldconfig.
set(arrowPrivateFolder ${CMAKE_INSTALL_LIBDIR}/tensorglass/arrow)
foreach(name IN ITEMS parquet arrow)
    # The shortest name with a version is the one that the loader looks for.
    file(GLOB versions CONFIGURE_DEPENDS ${arrowLibraries}/lib${name}.so.*)
    if(NOT versions OR NOT EXISTS ${arrowFolder}/include/${name})
        message(FATAL_ERROR "${arrowFolder} lacks include/${name} or lib/lib${name}.so.VERSION")
    endif()
    list(GET versions 0 library)
    cmake_path(GET library FILENAME fileName)
    file(REAL_PATH ${library} content)
    target_link_libraries(tensorglass-arrow-libraries INTERFACE ${library})
    install(FILES ${content} DESTINATION ${arrowPrivateFolder} RENAME ${fileName})
endforeach()
file(GLOB licences ${arrowLicences})
install(FILES ${licences} DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/tensorglass/arrow)
