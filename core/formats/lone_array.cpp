#include "core/formats/lone_array.h"

#include "core/array/text.h"
#include "core/formats/listed_source.h"

namespace tg {

SourcePtr loneArraySource(std::string format, Array array, const StoredFile& file) {
    Listing listing{.format = std::move(format)};
    array.name = unnamedArray;
    array.storage = file.storage;
    if (const auto* layout = std::get_if<Strided>(&array.layout)) {
        const int64_t bytes = array.byteSize().value_or(0);
        file.bytes->require(layout->offset, bytes,
                            fmt::format("{} of shape {}", array.place(), formatShape(array.shape)));
        const int64_t end = layout->offset + bytes;
        // A compressed file's size is not known yet.
        if (!file.bytes->hints().sequential && file.bytes->sizeBound() > end)
            listing.problems.emplace_back(
                ErrorKind::Unsupported,
                fmt::format("the array ends at offset {}, and the file has {} more, which are not shown", end,
                            formatCount(file.bytes->sizeBound() - end, "byte")));
    }
    listing.arrays.push_back(std::move(array));
    return listedSource(std::move(listing));
}

} // namespace tg
