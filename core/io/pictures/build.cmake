tensorglass_load_on_first_use(tensorglass-core LIBGIF libgif)
tensorglass_load_on_first_use(tensorglass-core LIBJPEG libjpeg)
tensorglass_load_on_first_use(tensorglass-core LIBPNG libpng)
# 4.5 brought error handlers for each file.
tensorglass_load_on_first_use(tensorglass-core LIBTIFF libtiff-4>=4.5)
tensorglass_load_on_first_use(tensorglass-core LIBWEBPDEMUX libwebpdemux)
