#pragma once

#include "core/io/stores/store.h"

namespace tg::cifar {

/// What a file's name says that it is.
struct BatchName {
    int classes = 10;
    bool isBinary = false;
    bool isTest = false;
    /// CIFAR-10's training batches count from 1.
    int number = 0;

    static std::optional<BatchName> of(std::string_view key);
    std::string text() const;
    int64_t publishedRows() const { return classes == 100 && !isTest ? 50'000 : 10'000; }
};

/// The samples in one file.
struct Batch {
    int classes = 10;
    /// "images" and "labels", and then "coarse_labels" and "filenames" if it has them.
    std::vector<Array> arrays;
    /// As a pickle describes itself: "training batch 1 of 5".
    std::string label;
    /// What the file holds beyond its arrays.
    std::optional<Error> problem;

    int64_t rows() const { return arrays[0].shape[0]; }
    /// Whether its size or its label is that of a published batch.
    bool seemsPublished(const BatchName& name) const;
};

/// Whether a pickle begins as a dict, with one of a batch's keys.
bool beginsAsPickledBatch(std::string_view head);
/// Whether its first records have labels that are in range, and none is cut short.
bool looksLikeBinaryBatch(const ByteSource& file, int classes, Job& job);

// These throw for a file that is no batch.
Batch pickledBatch(const StoredFile& file, Job& job);
Batch binaryBatch(const StoredFile& file, int classes, Job& job);

} // namespace tg::cifar
