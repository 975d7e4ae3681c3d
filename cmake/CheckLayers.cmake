# Fails if a file includes what its layer may not: cmake -DROOT=SOURCE_FOLDER -P CheckLayers.cmake
cmake_minimum_required(VERSION 3.22)

# Each may include itself, and those before it.
set(layers core/base core/os core/text core/array core/work core/io core/engine core/render core/source
           core/formats core/analysis core/export core/datasets core/samples
           ui/support ui/state ui/widgets ui/views ui/features ui/shell app)

# All of Qt that ui/support and ui/state may include.
set(qtCore QCommandLineParser QCoreApplication QDeadlineTimer QDir QElapsedTimer QFileInfo QLocale QObject
           QRegularExpression QSaveFile QSettings QString QStringList QThreadPool QTimer)

# Why FILE may not include HEADER, or nothing.
function(objection file header result)
    set(layerPattern "^(core/[a-z]+|ui/[a-z]+|app)/")
    set(posix "^(sys/|linux/|net|arpa/|unistd|fcntl|poll|spawn|signal|dirent|dlfcn|malloc|pthread|sched|termios)")
    set(reason "")
    if(header MATCHES "^(core|ui|app)/")
        string(REGEX MATCH "${layerPattern}" theirLayer ${header})
        string(REGEX MATCH "${layerPattern}" ourLayer ${file})
        list(TRANSFORM layers APPEND / OUTPUT_VARIABLE folders)
        list(FIND folders "${theirLayer}" theirs)
        list(FIND folders "${ourLayer}" ours)
        string(REGEX MATCH "^ui/(features|views)/[^/]+/" theirPart ${header})
        string(FIND ${file} "${theirPart}" sharesPart)
        if(ours EQUAL -1 OR theirs EQUAL -1)
            set(reason "list the new layer in cmake/CheckLayers.cmake")
        elseif(theirs GREATER ours)
            set(reason "that is a higher layer")
        elseif(theirPart AND ours EQUAL theirs AND NOT sharesPart EQUAL 0)
            set(reason "no feature or view knows another; share it through a lower layer")
        elseif(file MATCHES "^app/" AND theirPart)
            set(reason "the program knows features and views only by their interfaces")
        elseif(file MATCHES "^app/(arrow|cli|hdf5)/" AND header MATCHES "^ui/")
            set(reason "only the window's program has widgets")
        elseif(file MATCHES "^(ui|app)/" AND header MATCHES "^core/formats/([a-z0-9]+)/")
            # A format's own dialogs and helper may, and CSV and PNG are how views are saved.
            set(format ${CMAKE_MATCH_1})
            if(NOT file MATCHES "^(ui/features|app)/${format}/" AND NOT format MATCHES "^(csv|png)$")
                set(reason "the window and the command line know no format")
            endif()
        endif()
    elseif(file MATCHES "^ui/(support|state)/" AND header MATCHES "^(Q|qcustomplot)" AND NOT header IN_LIST qtCore)
        set(reason "the state has no widgets; if this class is of Qt Core, list it in cmake/CheckLayers.cmake")
    elseif(header MATCHES "^tests/")
        set(reason "the product does not use its tests")
    elseif(header MATCHES "${posix}" AND NOT file MATCHES "^core/os/")
        set(reason "POSIX stays behind core/os")
    elseif(header MATCHES "^(hdf5\\.h|H5)" AND NOT file MATCHES "^app/hdf5/")
        set(reason "libhdf5 runs only in its helper")
    elseif(header MATCHES "^(arrow|parquet)/" AND NOT file MATCHES "^app/arrow/")
        set(reason "Apache Arrow runs only in its helper")
    endif()
    set(${result} "${reason}" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/core/*.cpp ${ROOT}/core/*.h ${ROOT}/ui/*.cpp ${ROOT}/ui/*.h
     ${ROOT}/app/*.cpp ${ROOT}/app/*.h)
foreach(file IN LISTS files)
    file(STRINGS ${ROOT}/${file} includes REGEX "^#include [\"<]")
    foreach(line IN LISTS includes)
        string(REGEX REPLACE "^#include .([^\">]+).*" "\\1" header "${line}")
        objection(${file} ${header} reason)
        if(reason)
            message(SEND_ERROR " ${file} may not include ${header}: ${reason}")
        endif()
    endforeach()
endforeach()
