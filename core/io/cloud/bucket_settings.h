#pragma once

#include <QUrl>

#include <string>

namespace tg::cloud {

struct AccessKeys {
    std::string id; ///< Empty for none.
    std::string secret;
    std::string sessionToken;
};

/// How to reach an object store. They come from the environment and from files, never from a network.
struct BucketSettings {
    bool isGoogle = false;
    QUrl endpoint; ///< Invalid for Amazon's own.
    /// A custom endpoint wants the bucket in its host name, and not in the path.
    bool isVirtualHosted = false;
    std::string region;
    AccessKeys keys;
    std::string bearerToken;
    /// Where the keys or the token come from, for messages. Empty if there are none.
    std::string source;

    /// As the AWS command line finds them. Both throw Usage.
    static BucketSettings ofS3();
    static BucketSettings ofGoogle();

    /// It ends in "/".
    QUrl urlOf(const std::string& bucket) const;
};

/// Whether it may stand in a host name.
bool isRegionName(const std::string& text);

} // namespace tg::cloud
