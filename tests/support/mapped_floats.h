#pragma once

#include "tests/support/made.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <span>
#include <stdexcept>

namespace tg::test {

/// An .npy file of zeros, with its values aligned as NumPy aligns them.
inline std::string alignedNpyFile(const Shape& shape) {
    return npyFile(fmt::format("{:115}", "{'descr': '<f4', 'fortran_order': False, 'shape': " +
                                             formatShape(shape) + "}"),
                   std::string(elementCount(shape) * sizeof(float), '\0'));
}

/// The last `count` floats of a file, mapped for writing as numpy.memmap does. Each is written once at
/// the start, so that later writes move neither the file's size nor its time.
class MappedFloats {
public:
    MappedFloats(const std::string& path, size_t count)
        : m_size(std::filesystem::file_size(path)), m_file(::open(path.c_str(), O_RDWR | O_CLOEXEC)),
          m_bytes(::mmap(nullptr, m_size, PROT_READ | PROT_WRITE, MAP_SHARED, m_file, 0)) {
        if (m_bytes == MAP_FAILED)
            throw std::runtime_error("cannot map " + path);
        values = {static_cast<float*>(m_bytes) + m_size / sizeof(float) - count, count};
        std::ranges::fill(values, 1.0F);
    }
    ~MappedFloats() {
        ::munmap(m_bytes, m_size);
        ::close(m_file);
    }
    MappedFloats(const MappedFloats&) = delete;
    MappedFloats& operator=(const MappedFloats&) = delete;

    std::span<float> values;

private:
    size_t m_size;
    int m_file;
    void* m_bytes;
};

} // namespace tg::test
