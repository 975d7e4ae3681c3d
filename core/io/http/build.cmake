tensorglass_load_on_first_use(tensorglass-core LIBCURL libcurl>=7.87)
tensorglass_load_on_first_use(tensorglass-core LIBPROXY libproxy-1.0)
