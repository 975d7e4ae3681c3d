#pragma once

#include "core/array/bytes.h"
#include "core/os/new_file.h"

#include <atomic>

namespace tg::text_table {

/// A temporary file that is read while it grows. It only saves parsing again, so it is never needed.
class SpillFile {
public:
    /// Where some bytes have been put.
    struct Place {
        std::shared_ptr<const SpillFile> file;
        int64_t offset = 0;

        Bytes read(int64_t from, int64_t length) const;
    };

    /// Tables share a file until it is large, so that a folder of them takes few descriptors. The place has
    /// no file if the disk is short of room.
    static Place put(const Bytes& bytes);

    explicit SpillFile(const std::string& folder);

private:
    os::NewFile m_file;
    os::Descriptor m_reader;
    std::atomic<int64_t> m_size{0};
};

} // namespace tg::text_table
