find_library(YAML_LIBRARY NAMES libyaml-cpp.a yaml-cpp REQUIRED)
# The shared library would load OpenSSL at every start, for sockets that we never open.
find_library(THRIFT_LIBRARY NAMES libthrift.a thrift REQUIRED)
find_library(MURMURHASH_LIBRARY murmurhash REQUIRED)
find_program(PROTOC protoc REQUIRED)

# A library of its own keeps our warnings off the generated code.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
foreach(name event example)
    add_custom_command(
        OUTPUT ${generated}/${name}.pb.cc ${generated}/${name}.pb.h
        COMMAND ${PROTOC} --proto_path=${CMAKE_CURRENT_LIST_DIR} --cpp_out=${generated} ${name}.proto
        DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${name}.proto)
endforeach()
add_library(tensorglass-example-proto STATIC ${generated}/event.pb.cc ${generated}/example.pb.cc)
set_target_properties(tensorglass-example-proto PROPERTIES UNITY_BUILD ON)
target_include_directories(tensorglass-example-proto SYSTEM PUBLIC ${generated})
target_link_libraries(tensorglass-example-proto PUBLIC ${PROTOBUF_LIBRARY} ${YAML_LIBRARY})

target_link_libraries(tensorglass-core PRIVATE tensorglass-example-proto ${MURMURHASH_LIBRARY} ${THRIFT_LIBRARY})

# Thrift's header casts any byte to its enum of types, and checks it afterwards.
if(TENSORGLASS_SANITIZE MATCHES undefined)
    target_compile_options(tensorglass-core PRIVATE -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unchecked.txt)
endif()
