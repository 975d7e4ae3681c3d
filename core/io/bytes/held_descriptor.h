#pragma once

#include "core/io/bytes/byte_source.h"
#include "core/io/bytes/descriptor_pool.h"

namespace tg {

/// What `ByteSource::descriptor` gives, but only for as long as this and the source live. That call has to
/// keep the file open for good, which thousands of files cannot afford.
class HeldDescriptor {
public:
    /// Throws Changed if the file has to be opened again, and is no longer the same.
    explicit HeldDescriptor(const ByteSource& source);
    std::optional<int> number() const { return m_number; }

private:
    SharedDescriptor m_file;
    std::optional<int> m_number;
};

} // namespace tg
