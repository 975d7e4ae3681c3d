#pragma once

#include "core/io/cloud/bucket_settings.h"
#include "core/io/cloud/listed_folder.h"

namespace tg::cloud {

struct BucketAddress {
    std::string bucket;
    std::string path; ///< As the services' own tools take it: nothing in it is percent-encoded.

    /// Of "s3://bucket[/path]" or "gs://bucket[/path]". Throws Usage.
    static BucketAddress parse(const std::string& address);
};

/// A bucket that speaks the protocol of S3, as Google's XML API does too.
class Bucket final : public http::Service, public std::enable_shared_from_this<Bucket> {
public:
    Bucket(BucketSettings settings, std::string name);

    Volume volume(const std::shared_ptr<http::Client>& client) const;
    /// Set once the server has said that the bucket lies in another region.
    std::optional<std::string> otherRegion() const;

    http::Headers headersFor(const QUrl& url) const override;
    void explainRefusal(http::Reply& reply) const override;

private:
    std::string reasonForDenial() const;

    BucketSettings m_settings;
    std::string m_name;
    mutable std::mutex m_mutex;
    mutable std::optional<std::string> m_otherRegion;
};

/// Of an answer to ListObjectsV2. Throws Io if it is none.
Page parseListing(const std::string& xml);

} // namespace tg::cloud
