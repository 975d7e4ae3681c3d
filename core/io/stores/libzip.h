#pragma once

#include "core/os/shared_library.h"

#include <zip.h>

// The functions of libzip that we call. It is loaded on first use, since it brings OpenSSL with it.
namespace tg {

inline constinit os::SharedLibrary libzip(TENSORGLASS_LIBZIP, "reading a zip archive");

TENSORGLASS_LAZY_FUNCTION(libzip, zip_discard);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_error_code_zip);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_error_fini);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_error_init);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_error_strerror);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_error_to_data);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_fclose);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_fopen_index);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_fread);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_get_name);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_get_num_entries);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_open_from_source);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_source_free);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_source_function_create);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_source_seek_compute_offset);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_stat_index);
TENSORGLASS_LAZY_FUNCTION(libzip, zip_stat_init);

} // namespace tg
