#include "core/formats/lone_array.h"

#include "core/array/text.h"

namespace tg {

void checkExtent(Listing& listing, const Array& array, const ByteSource& file, int64_t offset,
                 int64_t bytes) {
    file.require(offset, bytes, fmt::format("{} of shape {}", array.place(), formatShape(array.shape)));
    const int64_t end = offset + bytes;
    // A compressed file's size is not known yet.
    if (!file.hints().sequential && file.sizeBound() > end)
        listing.problems.emplace_back(
            ErrorKind::Unsupported,
            fmt::format("the array ends at offset {}, and the file has {} more, which are not shown", end,
                        formatCount(file.sizeBound() - end, "byte")));
}

SourcePtr loneArraySource(std::string format, Array array, const StoredFile& file) {
    Listing listing{.format = std::move(format)};
    array.name = unnamedArray;
    array.storage = file.storage;
    if (const auto* layout = std::get_if<Strided>(&array.layout))
        checkExtent(listing, array, *file.bytes, layout->offset, array.byteSize().value_or(0));
    listing.arrays.push_back(std::move(array));
    return listedSource(std::move(listing));
}

} // namespace tg
