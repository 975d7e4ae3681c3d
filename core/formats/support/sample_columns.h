#pragma once

#include "core/source/listed_source.h"

// For formats that keep each sample in files of its own.
namespace tg {

/// Whether the name ends as that of a JPEG, PNG, WebP, TIFF, BMP or GIF file does, in any case.
bool isNamedAsPicture(std::string_view key);

/// What follows the last dot of the file's name, in lower case. Empty if it has none.
std::string lastExtensionOf(std::string_view key);

/// The runs of ASCII letters in a name, in lower case.
std::vector<std::string> wordsIn(std::string_view name);

/// Whether the word, in lower case, is one that people give to masks, such as "seg".
bool isWordForMasks(std::string_view word);

/// Where a split comes among others: training data first, and what is no split last.
int splitOrderOf(std::string_view word);

/// An array that is computed in chunks of `chunkRows` whole rows, each of which takes about `rowBytes`.
Array computedRows(std::string name, DType dtype, Shape shape, int64_t chunkRows, int64_t rowBytes,
                   std::function<Block(const Range&, Job&)> compute);

/// Marks the rows that are not present as missing. Items are then asked only for those that are.
void setMissingRows(Array& column, std::function<bool(int64_t)> isPresent);

/// Adds the columns under `group`, which becomes their table. Those that are `isDerived` stay so. The root's
/// table is added only if `isAlone`.
void addSampleGroup(Listing& listing, const std::string& group, int64_t rows, std::vector<Array> columns,
                    bool isAlone);

} // namespace tg
