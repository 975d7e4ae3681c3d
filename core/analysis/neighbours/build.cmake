find_package(Eigen3 3.4 REQUIRED NO_MODULE)
get_target_property(eigenHeaders Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(${CMAKE_CURRENT_LIST_DIR}/pca.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${eigenHeaders}")
