#pragma once

#include "core/array/array.h"
#include "core/base/location.h"

namespace tg {

struct CatalogueFile {
    std::string name;
    std::string
        folder; ///< "train", "test" or, if it holds both, empty; for an archive, its folder in the cache.
    int64_t bytes = 0; ///< As published, or 0 if unknown.
    /// In hex, of the published file and of its decompressed content. Either may be empty.
    std::string sha256;
    std::string contentSha256;
};

/// (x / divisor - mean) / deviation
struct Normalisation {
    double mean = 0;
    double deviation = 1;
    double divisor = 1;
    bool operator==(const Normalisation&) const = default;
};

/// A dataset that we can download, from resources/catalogue.json.
struct CatalogueEntry {
    std::string name;
    std::string title;
    std::string summary;
    std::string licence;
    std::string credit;
    int64_t trainCount = 0;
    int64_t testCount = 0;
    int64_t side = 28; ///< Of its square images.

    std::vector<std::string> classes;
    int64_t firstClass = 0; ///< The label of `classes[0]`.
    std::optional<Normalisation> normalisation;
    bool transposed = false; ///< Its images are stored column after column.
    /// How each split's labels begin, a digit for each. Several sets share their file names.
    std::vector<std::string> firstLabels;

    std::vector<Location> mirrors;
    std::vector<CatalogueFile> files;
    /// If set, the only download: a zip that has `files` in its `memberFolder`.
    std::optional<CatalogueFile> archive;
    std::string memberFolder;

    /// 0 if unknown.
    int64_t downloadBytes() const;
};

const std::vector<CatalogueEntry>& catalogue();
/// By name or title, in any case. Throws Usage, with the names, if there is none.
const CatalogueEntry& catalogueEntry(const std::string& name);

} // namespace tg
