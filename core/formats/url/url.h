#pragma once

#include "core/base/limits.h"
#include "core/formats/format.h"
#include "core/io/http/download.h"

namespace tg {

extern const Scheme httpScheme;
extern const Scheme httpsScheme;

struct UrlOptions {
    RetryPolicy retry{.stall = std::chrono::seconds(15), .firstPause = std::chrono::milliseconds(250)};
    /// The least that a request asks for. Listing a zip takes one or two for each member.
    int64_t blockBytes = 8 * KiB;
};

/// Opens the file at an http(s) URL or, if there is none, the folder, for a format that need not list it.
/// Errors do not quote the URL.
SourcePtr openUrl(const Location& location, const UrlOptions& options, Job& job);

} // namespace tg
