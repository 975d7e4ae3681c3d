#pragma once

#include "core/io/http/client.h"

// What the header fields of a reply mean.
namespace tg::http {

/// Which bytes of a file a reply holds.
struct ContentRange {
    int64_t first = 0;
    int64_t length = 0;
    std::optional<int64_t> fileSize;
};

/// Of a partial reply. Throws PermanentError if the header is absent or invalid, or contradicts the body's
/// length.
ContentRange contentRangeOf(const Reply& reply);

/// In lower case, and empty if the body is the file as it is.
std::string contentCodingOf(const Reply& reply);

/// How long the server asks us to stay away, by Retry-After, up to half a minute, or until the
/// window of its RateLimit ends, up to ten minutes.
std::chrono::seconds retryAfterOf(const Reply& reply);

/// This alone proves nothing: some servers call every unknown file a page.
bool isLabelledAsPage(const Reply& reply);
/// Whether a body that begins with `head` is a web page, as a login or a folder's index is.
bool isPage(const Reply& reply, std::string_view head);

/// What tells one state of a remote file from the next. A server may give neither of the headers.
struct Version {
    std::optional<int64_t> size; ///< Nothing for a file that is not there.
    std::string entityTag;
    std::string lastModified;
    /// It comes from a folder's listing, which has no such date and may lack the tag or its quotes.
    bool isListed = false;

    static Version of(const Reply& reply, int64_t size);
    /// Throws Changed, saying what differs.
    void requireSame(const Version& later) const;
};

} // namespace tg::http
