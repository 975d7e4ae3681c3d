#pragma once

#include "core/io/byte_source.h"
#include "core/io/http/resource.h"

namespace tg::http {

/// What tells one state of a remote file from the next. A server may give neither of the headers.
struct Version {
    std::optional<int64_t> size; ///< Nothing for a file that is not there.
    std::string entityTag;
    std::string lastModified;

    static Version of(const Reply& reply, int64_t size);
    /// Throws Changed, saying what differs.
    void requireSame(const Version& later) const;
};

/// In lower case, and empty if the body is the file as it is.
std::string contentCodingOf(const Reply& reply);

/// Each read is a range request, whose answer must be of `version`.
ByteSourcePtr rangedSource(std::shared_ptr<const Resource> resource, Version version);

} // namespace tg::http
