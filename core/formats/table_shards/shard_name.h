#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tg::table_shards {

/// What a file's key says of its place in a dataset.
struct ShardName {
    static ShardName parse(const std::string& key);

    /// "" or ending in "/", and without the folders of partitions.
    std::string folder;
    /// From folders such as "year=2024". A null has no value.
    std::vector<std::pair<std::string, std::optional<std::string>>> partitions;
    /// In lower case, and less any that tells of compression.
    std::string extension;
    /// The name less its numbers and extension, as "mnist_train".
    std::string base;
    /// The part of `base` that may name a split, and what is left without that.
    std::string split;
    std::string rest;
    bool isNumbered = false;
    /// Only a writer of shards would have chosen the name.
    bool isShard = false;
    /// From "00001-of-00003". Without that the total is 0.
    int64_t number = 0;
    int64_t total = 0;
};

/// "" or ending in "/".
inline std::string folderOf(const std::string& key) {
    return key.substr(0, key.rfind('/') + 1);
}

} // namespace tg::table_shards
