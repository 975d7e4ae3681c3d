#pragma once

#include "core/formats/cifar/batch.h"
#include "core/source/listed_source.h"

namespace tg::cifar {

/// The batches of one kind in one folder.
struct BatchSet {
    /// Empty, or with its "/".
    std::string folder;
    /// Any one of them.
    BatchName kind;

    std::string format() const { return fmt::format("cifar-{}", kind.classes); }
    /// The files that it may have, meta files included.
    std::vector<std::string> keys() const;
};

/// The folders that the four downloads unpack to, each with its "/".
inline constexpr auto publishedFolders = std::to_array<std::string_view>(
    {"cifar-10-batches-py/", "cifar-10-batches-bin/", "cifar-100-python/", "cifar-100-binary/"});

/// The sets that some of `keys` belong to. Other programs use the same names, so content decides too.
std::vector<BatchSet> setsAmong(const Store& store, const std::vector<std::string>& keys, Job& job);

/// Each split's batches, end to end. One that is missing or damaged is a problem.
Listing listSet(const Store& store, const BatchSet& set, Job& job);

/// One batch, with the class names that lie beside `key` in `store`, which may be null.
Listing listBatch(Batch batch, const BatchName& name, const Store* store, const std::string& key, Job& job);

} // namespace tg::cifar
