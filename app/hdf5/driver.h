#pragma once

#include "app/hdf5/library.h"

#include <memory>
#include <span>

namespace tg::hdf5 {

/// What libhdf5 takes for a file. Its members may throw.
struct Medium {
    virtual ~Medium() = default;
    /// `isRaw` tells the values of a dataset from metadata.
    virtual void read(int64_t offset, std::span<char> out, bool isRaw) = 0;
    virtual void write(int64_t /*offset*/, std::string_view /*bytes*/) {
        fail(ErrorKind::Internal, "a source is never written to");
    }
    /// Gives the offset of so many new bytes.
    virtual int64_t allocate(int64_t length, bool /*isRaw*/) {
        return std::exchange(allocated, allocated + length);
    }

    std::string name; ///< The same for the same file.
    int64_t size = 0;
    /// Where the space that libhdf5 has claimed ends.
    int64_t allocated = 0;
};

using OpenMedium = std::shared_ptr<Medium> (*)(const std::string& name);

/// Access properties under which a file, and every file that it names, comes from `open`. No lock is taken.
Handle accessThrough(OpenMedium open);

} // namespace tg::hdf5
