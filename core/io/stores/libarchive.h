#pragma once

#include "core/os/shared_library.h"

#include <archive.h>
#include <archive_entry.h>

// The functions of libarchive that we call. It is loaded on first use, since few commands need it.
namespace tg {

inline constinit os::SharedLibrary libarchive(TENSORGLASS_LIBARCHIVE,
                                              "unpacking a file or writing a zip archive");

TENSORGLASS_LAZY_FUNCTION(libarchive, archive_entry_free);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_entry_new);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_entry_set_mode);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_entry_set_pathname);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_entry_set_size);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_errno);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_error_string);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_filter_bytes);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_filter_code);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_data);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_free);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_new);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_next_header);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_open);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_support_filter_bzip2);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_support_filter_lz4);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_support_filter_lzma);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_support_filter_xz);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_support_filter_zstd);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_read_support_format_raw);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_close);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_data);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_free);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_header);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_new);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_open);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_set_bytes_per_block);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_set_format_zip);
TENSORGLASS_LAZY_FUNCTION(libarchive, archive_write_set_options);

} // namespace tg
