#pragma once

#include "core/datasets/catalogue.h"
#include "core/io/http/download.h"

namespace tg {

enum class FetchStage { Waiting, Checking, Downloading, Unpacking, Ready };

struct FetchStatus {
    FetchStage stage = FetchStage::Checking;
    std::string file;
    /// For a file that is ready, all zero if it was cached.
    TransferProgress transfer;
    /// For a file that is ready, why it is not packed as its name says, if it could not be mended.
    std::optional<Error> flaw;
};

struct FetchOptions {
    std::string cacheFolder;       ///< Empty for `defaultCacheFolder`.
    std::vector<Location> mirrors; ///< If any, they replace the catalogue's.
    RetryPolicy retry;
    /// Called on the fetching thread.
    std::function<void(const FetchStatus&)> report = [](const FetchStatus&) {};
};

/// "tensorglass" in the XDG cache folder.
std::string defaultCacheFolder();

/// Whether each of its files is in the cache. Only fetching tells whether they are sound.
bool isCached(const CatalogueEntry& entry, const std::string& cacheFolder = {});

/// Downloads what is missing or damaged, and gives the dataset's folder. With nothing to download,
/// it needs neither a network nor leave to write.
std::string fetchDataset(const CatalogueEntry& entry, const FetchOptions& options, Job& job);

} // namespace tg
