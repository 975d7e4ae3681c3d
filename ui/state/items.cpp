#include "ui/state/items.h"

#include "core/engine/pictures.h"

namespace tg::ui {
namespace {

/// Null unless the name is that of an array of items.
ArrayPtr itemsNamed(const Source& source, const std::string& name, Job& job) {
    const ArrayPtr array = source.find(name, job);
    // The stored form of a column of pictures is their files, but that of one picture is still its pixels.
    if (array && array->isBinary && array->shape.size() == 1 && source.traits().interpretation.isRaw)
        return std::make_shared<const Array>(picturesIn(array));
    return array && array->items() ? array : nullptr;
}

/// The item's own name will stand before it.
Error withoutPlace(const Error& error, const std::string& place) {
    Error result(error.kind(), error.cause());
    for (auto each = error.places().rbegin(); each != error.places().rend(); ++each)
        result = *each == place ? result : result.within(*each);
    return result;
}

} // namespace

bool opensItemOf(const QString& view, const Array& array) {
    if (!array.items() || array.shape[0] == 0 || array.dtype == DType::String)
        return false;
    return array.pictures() ? view == u"image" || view == u"heatmap" : view == u"line";
}

bool leavesItem(const QString& view, const ArrayRef& shown) {
    return shown.items && shown.items->pictures() && view == u"gallery";
}

ArrayRef requireArray(const Location& location, const SourcePtr& source, const std::string& name, Job& job,
                      const ArrayRef& known) {
    const std::optional<ItemName> item = ItemName::parse(name);
    const ArrayPtr items = item && !source->find(name, job) ? itemsNamed(*source, item->array, job) : nullptr;
    if (!items || item->index >= items->shape[0])
        return {location, source, source->require(name, job)};
    if (known.items && known.source == source && known.array->name == name &&
        (known.items == items || !source->traits().isLive))
        return {location, source, known.array, items, item->index};
    const PictureForm form =
        source->traits().interpretation.isRaw ? PictureForm::Stored : PictureForm::Upright;
    const Result<ArrayPtr> array = attempt([&] { return itemOf(*items, item->index, form, job); });
    if (array)
        return {location, source, *array, items, item->index};
    const Unreadable reason{withoutPlace(array.error(), items->place()), items->typeName()};
    return {location, source, std::make_shared<const Array>(Array{.name = name, .layout = reason}), items,
            item->index};
}

std::optional<ShowAs> flagsForItem(const ShowAs& flags, const Array& array) {
    if (!array.items())
        return std::nullopt;
    const QString slice = flags.slice.value_or(opensItemOf(flags.view, array) ? "0" : "");
    bool isIndex = false;
    const int64_t index = slice.section(u',', 0, 0).toLongLong(&isIndex);
    const QString inside = slice.section(u',', 1).trimmed();
    // A table has the item as one of its rows.
    const bool isRow = inside.isEmpty() && (flags.view == u"table" || flags.view == u"gallery");
    if (!isIndex || isRow || index < -array.shape[0] || index >= array.shape[0])
        return std::nullopt;
    ShowAs result = flags;
    result.array = ItemName{array.name, index < 0 ? index + array.shape[0] : index}.text();
    result.slice = inside.isEmpty() ? std::nullopt : std::optional(inside);
    return result;
}

} // namespace tg::ui
