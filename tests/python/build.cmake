# ./dev test makes this environment. A build with plain CMake may have no Python, and then skips the test.
add_test(NAME python COMMAND sh -c [[test -x "$0" || exit 77 && exec "$0" -B -m pytest -q -p no:cacheprovider "$1"]]
                             ${PROJECT_SOURCE_DIR}/build/venv-test/bin/python ${CMAKE_CURRENT_LIST_DIR})
set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python SKIP_RETURN_CODE 77)
