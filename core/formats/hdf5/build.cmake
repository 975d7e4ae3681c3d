find_library(AEC_LIBRARY aec REQUIRED)
find_program(PROTOC protoc REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated/hdf5)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
    OUTPUT ${generated}/messages.pb.cc ${generated}/messages.pb.h
    COMMAND ${PROTOC} --proto_path=${CMAKE_CURRENT_LIST_DIR} --cpp_out=${generated} messages.proto
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/messages.proto)
add_library(tensorglass-hdf5-messages STATIC ${generated}/messages.pb.cc)
target_include_directories(tensorglass-hdf5-messages SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
tensorglass_optimise_lightly(tensorglass-hdf5-messages)
target_link_libraries(tensorglass-hdf5-messages PUBLIC ${PROTOBUF_LIBRARY})
target_link_libraries(tensorglass-core PRIVATE tensorglass-hdf5-messages ${AEC_LIBRARY})
