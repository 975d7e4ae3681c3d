#pragma once

#include "core/io/cloud/bucket_settings.h"
#include "core/io/http/connection.h"

class QDateTime;

namespace tg::cloud {

/// The headers of AWS Signature Version 4 for a GET from S3. libcurl 7.88 can sign too, but it neither sorts
/// a query nor encodes a path as S3 does.
http::Headers signedHeaders(const QUrl& url, const AccessKeys& keys, const std::string& region,
                            const QDateTime& now);

} // namespace tg::cloud
