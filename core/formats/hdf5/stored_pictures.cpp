#include "core/formats/hdf5/stored_pictures.h"

#include "core/engine/pictures.h"
#include "core/engine/slicer.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/work/job.h"

#include <set>

namespace tg::hdf5 {
namespace {

/// The items of a dataset as runs of bytes.
struct ByteItems {
    ArrayPtr stored;
    int64_t count = 1;
    /// Of every item, or 0 if they are lists.
    int64_t width = 0;

    /// It may stop after `enough` bytes.
    Bytes read(int64_t index, int64_t enough, Job& job) const {
        if (stored->items())
            return stored->items()->read(Range::only(index), job).at(0).data;
        Box box = wholeBox(stored->shape);
        if (count > 1)
            box[0] = Range::only(index);
        if (stored->isUntyped)
            box.back() = Range::all(std::min(width, enough));
        const Block item = readBox(*stored, box, job);
        return stored->isUntyped ? item.data : Bytes::from(std::string(item.stringAt(0)));
    }

    /// Zeros fill a file up to the width of the longest. They can be told from it only in a format whose last
    /// byte is never zero.
    Bytes fileAt(int64_t index, Job& job) const {
        const Bytes bytes = read(index, INT64_MAX, job);
        if (width == 0 || (count == 1 && bytes.size() == width))
            return bytes;
        const std::string_view format = pictureFormatOf(bytes.text());
        if (format.empty() || format == "jpeg" || format == "png" || format == "gif")
            return bytes.part(0, static_cast<int64_t>(bytes.text().find_last_not_of('\0') + 1));
        std::string padded(bytes.text());
        padded.resize(width);
        return Bytes::from(std::move(padded));
    }
};

std::optional<ByteItems> byteItemsOf(const ArrayPtr& stored, const wire::Dataset& facts) {
    // A string of varying length ends at its first zero, so it holds no picture. Its item is a short
    // reference.
    constexpr int64_t smallestFile = 33;
    if (stored->problem() || stored->table() || facts.shape_size() > 1 || elementCount(stored->shape) == 0)
        return std::nullopt;
    const int64_t count = facts.shape_size() == 1 ? facts.shape(0) : 1;
    if (stored->items())
        return stored->dtype == DType::UInt8 ? std::optional(ByteItems{stored, count}) : std::nullopt;
    const bool isBytes = (stored->isUntyped || stored->dtype == DType::String) &&
                         std::ssize(stored->shape) == facts.shape_size() + stored->isUntyped;
    return isBytes && facts.item_size() >= smallestFile
               ? std::optional(ByteItems{stored, count, facts.item_size()})
               : std::nullopt;
}

} // namespace

ArrayPtr withPictures(const ArrayPtr& stored, const wire::Dataset& facts, Job& job) {
    const std::optional<ByteItems> items = byteItemsOf(stored, facts);
    const auto beginsAsPicture = [&](int64_t index) {
        const Result<Bytes> head = attempt([&] { return items->read(index, 32, job); });
        return head && !pictureFormatOf(head->text()).empty();
    };
    // One broken file must not hide the rest.
    if (!items ||
        std::ranges::none_of(std::set<int64_t>{0, items->count / 2, items->count - 1}, beginsAsPicture))
        return stored;
    const auto read = [items = *items](std::span<const int64_t> indices, Job& reading) {
        std::vector<Result<Bytes>> files;
        for (const int64_t index : indices)
            files.push_back(attempt([&] { return items.fileAt(index, reading); }));
        return files;
    };
    Array pictures = *stored;
    pictures.dtype = DType::UInt8;
    pictures.shape = {items->count};
    pictures.axes.resize(std::min<size_t>(pictures.axes.size(), facts.shape_size()));
    pictures.layout = pictureArray({}, items->count, {read}).layout;
    pictures.isUntyped = false;
    pictures.origin.recipe = nullptr;
    pictures.raw = stored;
    return std::make_shared<const Array>(std::move(pictures));
}

} // namespace tg::hdf5
