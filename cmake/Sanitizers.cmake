# Builds everything under the sanitizers in TENSORGLASS_SANITIZE, such as address,undefined. Needs clang.
add_compile_options(-fsanitize=${TENSORGLASS_SANITIZE} -fno-sanitize-recover=all -gline-tables-only
                    -fno-omit-frame-pointer "SHELL:-Xclang -fno-pch-timestamp")
add_compile_definitions(_GLIBCXX_ASSERTIONS)
add_link_options(-fsanitize=${TENSORGLASS_SANITIZE})

# Optimising instrumented code is slow, and only the core runs hot.
function(tensorglass_instrument_core)
    target_compile_options(tensorglass-core PRIVATE -O1)
    if(TENSORGLASS_SANITIZE MATCHES address)
        # libFuzzer steers by the code that parses, so one build serves the tests and the fuzzers.
        target_compile_options(tensorglass-core PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table,trace-cmp
                               -fsanitize-coverage-allowlist=${PROJECT_SOURCE_DIR}/cmake/parsers.txt)
    endif()
endfunction()
