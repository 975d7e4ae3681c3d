#include "core/formats/support/sample_columns.h"

#include "core/engine/computed_layout.h"
#include "core/formats/support/splits.h"
#include "core/formats/support/table_listing.h"
#include "core/work/job.h"

#include <algorithm>

namespace tg {
namespace {

char inLowerCase(char letter) {
    return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

} // namespace

std::string lastExtensionOf(std::string_view key) {
    const size_t dot = key.find_last_of("./");
    std::string extension(dot != key.npos && key[dot] == '.' ? key.substr(dot + 1) : "");
    std::ranges::transform(extension, extension.begin(), inLowerCase);
    return extension;
}

bool isNamedAsPicture(std::string_view key) {
    constexpr auto known =
        std::to_array<std::string_view>({"jpg", "png", "jpeg", "jfif", "webp", "tif", "tiff", "bmp", "gif"});
    return std::ranges::find(known, lastExtensionOf(key)) != known.end();
}

std::vector<std::string> wordsIn(std::string_view name) {
    std::vector<std::string> words(1);
    for (const char given : name) {
        if (const char letter = inLowerCase(given); letter >= 'a' && letter <= 'z')
            words.back() += letter;
        else if (!words.back().empty())
            words.emplace_back();
    }
    std::erase(words, "");
    return words;
}

bool isWordForMasks(std::string_view word) {
    constexpr auto known = std::to_array<std::string_view>(
        {"mask", "masks", "seg", "segs", "label", "labels", "labelids", "ann", "annot", "annotation",
         "annotations", "gt", "gtfine", "truth", "groundtruth", "trimap", "trimaps"});
    return word.starts_with("segmentation") || std::ranges::find(known, word) != known.end();
}

int splitOrderOf(std::string_view word) {
    constexpr auto order = std::to_array<std::string_view>({"train", "validation", "test"});
    return static_cast<int>(std::ranges::find(order, splitNamedBy(word)) - order.begin());
}

Array computedRows(std::string name, DType dtype, Shape shape, int64_t chunkRows, int64_t rowBytes,
                   std::function<Block(const Range&, Job&)> compute) {
    std::vector<AxisCuts> grid;
    for (const int64_t length : shape)
        grid.push_back(AxisCuts::every(grid.empty() ? chunkRows : length, length));
    const int64_t rowValues = std::max<int64_t>(1, elementCount({shape.begin() + 1, shape.end()}));
    const auto ofBox = [compute = std::move(compute)](const Box& box, Job& job) {
        Block values = compute(box[0], job);
        values.shape = shapeOf(box);
        return values;
    };
    Chunked layout = computedLayout(std::move(grid), {{}, divideUp(rowBytes, rowValues), ofBox});
    return {.name = std::move(name), .dtype = dtype, .shape = std::move(shape), .layout = std::move(layout)};
}

void setMissingRows(Array& column, std::function<bool(int64_t)> isPresent) {
    const int64_t rowValues = elementCount({column.shape.begin() + 1, column.shape.end()});
    const auto marks = [isPresent, rowValues](const Range& rows, Job&) {
        Block block = Block::allocate(DType::Bool, {rows.count, rowValues});
        for (int64_t i = 0; i < rows.count; ++i)
            std::ranges::fill(block.data.writable().subspan(i * rowValues, rowValues), isPresent(rows.at(i)));
        return block;
    };
    column.validity = std::make_shared<const Array>(computedRows(
        column.name, DType::Bool, column.shape, divideUp(64 * KiB, rowValues + 1), rowValues, marks));
    if (auto* items = std::get_if<Items>(&column.layout)) {
        items->read = [isPresent = std::move(isPresent), read = items->read](const Range& rows, Job& job) {
            std::vector<Block> blocks(rows.count);
            job.forEach(rows.count, [&](int64_t i) {
                if (isPresent(rows.at(i)))
                    blocks[i] = read(Range::only(rows.at(i)), job).at(0);
            });
            return blocks;
        };
    }
}

void addSampleGroup(Listing& listing, const std::string& group, int64_t rows, std::vector<Array> columns,
                    bool isAlone) {
    Listing own = tableListing({}, rows, std::move(columns));
    if (!group.empty()) {
        for (Array& column : own.arrays)
            column.name.insert(0, group + '/');
        listing.tables.push_back(
            std::make_shared<const Array>(tableOfColumns(group, rows, own.arrays, group.size() + 1)));
        listing.groupAttributes[group] = own.attributes;
    } else if (isAlone) {
        listing.derived.insert(listing.derived.begin(), std::move(own.derived.front()));
        listing.attributes.append(own.attributes);
    }
    for (Array& column : own.arrays)
        (column.isDerived ? listing.derived : listing.arrays).push_back(std::move(column));
}

} // namespace tg
