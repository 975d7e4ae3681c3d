#pragma once

#include "core/io/http/resource.h"
#include "core/io/stores/store.h"

// Folders of the services that list their files a page at a time, and serve them over HTTP.
namespace tg::cloud {

enum class Depth {
    Names, ///< What lies directly in a folder.
    Tree,  ///< All that lies below it.
};

struct Entry {
    std::string path; ///< From the volume's root. A folder's ends in "/".
    int64_t size = 0;
    std::string tag; ///< Changes with the contents. It may be empty.
};

struct Page {
    std::vector<Entry> entries;
    std::string next; ///< Empty for the last page.
};

/// A bucket, or one commit of a repository.
struct Volume {
    std::shared_ptr<http::Client> client;
    std::shared_ptr<const http::Service> service; ///< May be null.
    QUrl root;                                    ///< Each file's URL is this and its path.
    int64_t blockBytes = 0;
    /// If so, a file's answers must have the tag that the listing gave it.
    bool tagsAreETags = false;
    /// `folder` is "" or ends in "/", and is empty if it does not exist. `next` is the last page's, if any.
    std::function<Page(const std::string& folder, Depth, const std::string& next, Job&)> list;
};

/// Where `path` leads. For a folder whose listing is refused, the store is one that cannot list, and
/// `refusal` is set.
Place placeIn(const Volume& volume, const std::string& path, std::optional<Error>& refusal, Job& job);

/// Whether listing `folder` takes only a few requests, which it then has made. True of every other kind of
/// store.
bool listsQuickly(const Store& store, const std::string& folder, Depth depth, Job& job);

struct Document {
    std::string text;
    std::string link; ///< Its Link header.
};

/// A service's own answer, such as a page of a listing. Nothing for a 404.
std::optional<Document> fetchDocument(const http::Resource& resource, Job& job);

/// Percent-encodes every byte but the unreserved ones and those in `kept`.
std::string encoded(const std::string& text, const char* kept = "");
/// `rest` is encoded already, and may have a query.
QUrl extended(const QUrl& url, const std::string& rest);

} // namespace tg::cloud
