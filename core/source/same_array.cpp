#include "core/source/same_array.h"

#include <algorithm>

namespace tg {
namespace {

/// Copies of a std::function cannot be compared, but those of this share what they call.
template <typename Function> struct SharedFunction {
    std::shared_ptr<const Function> function;

    template <typename... Arguments> auto operator()(Arguments&&... arguments) const {
        return (*function)(std::forward<Arguments>(arguments)...);
    }
};

template <typename Function> void share(Function& function) {
    if (function && !function.template target<SharedFunction<Function>>())
        function = SharedFunction<Function>{std::make_shared<const Function>(function)};
}

template <typename Function> bool areShared(const Function& a, const Function& b) {
    const auto* first = a.template target<SharedFunction<Function>>();
    const auto* second = b.template target<SharedFunction<Function>>();
    return first && second && first->function == second->function;
}

bool areSameOrNull(const ArrayPtr& a, const ArrayPtr& b) {
    return a == b || (a && b && isSameArray(*a, *b));
}

bool isSameLayout(const Strided& a, const Strided& b) {
    return std::tie(a.source, a.offset, a.strides, a.itemSize, a.encoding, a.conversion) ==
           std::tie(b.source, b.offset, b.strides, b.itemSize, b.encoding, b.conversion);
}

bool isSameLayout(const Chunked& a, const Chunked& b) {
    return a.cacheOwner == b.cacheOwner && a.conversion == b.conversion;
}

bool isSameLayout(const Sparse& a, const Sparse& b) {
    return areShared(a.forEachPart, b.forEachPart);
}

bool isSameLayout(const Items& a, const Items& b) {
    return a.pictures == b.pictures && areShared(a.read, b.read);
}

bool isSameLayout(const Table& a, const Table& b) {
    return std::ranges::equal(a.columns, b.columns, [](const Table::Column& x, const Table::Column& y) {
        return x.name == y.name && areSameOrNull(x.values, y.values);
    });
}

bool isSameLayout(const Unreadable& a, const Unreadable& b) {
    return a.reason == b.reason && a.typeName == b.typeName;
}

bool isSameAxis(const Axis& a, const Axis& b) {
    return std::tie(a.name, a.unit, a.isOfRecords, a.rising) ==
               std::tie(b.name, b.unit, b.isOfRecords, b.rising) &&
           areSameOrNull(a.coordinates, b.coordinates);
}

auto plainMembersOf(const Array& a) {
    return std::tie(a.name, a.dtype, a.shape, a.storage.codec, a.storage.chunks, a.storage.storedBytes,
                    a.storage.storedType, a.readWarning, a.omission, a.origin.files, a.origin.key,
                    a.origin.source, a.origin.exportedAttributes, a.origin.pairedFile, a.origin.isAloneInFile,
                    a.categories, a.unit, a.notes, a.isUntyped, a.isAuxiliary, a.isDerived, a.isBinary,
                    a.timeZone);
}

} // namespace

bool isSameArray(const Array& a, const Array& b) {
    const auto isLayoutOfB = [&]<typename Layout>(const Layout& layout) {
        const auto* other = std::get_if<Layout>(&b.layout);
        return other && isSameLayout(layout, *other);
    };
    return std::visit(isLayoutOfB, a.layout) && plainMembersOf(a) == plainMembersOf(b) &&
           !a.origin.recipe == !b.origin.recipe && std::ranges::equal(a.axes, b.axes, isSameAxis) &&
           areSameOrNull(a.validity, b.validity) && areSameOrNull(a.raw, b.raw) &&
           areSameOrNull(a.exactText, b.exactText) && std::ranges::equal(a.header, b.header) &&
           std::ranges::equal(a.attributes, b.attributes) && std::ranges::equal(a.bookkeeping, b.bookkeeping);
}

void makeComparable(Array& array) {
    if (auto* sparse = std::get_if<Sparse>(&array.layout))
        share(sparse->forEachPart);
    else if (auto* items = std::get_if<Items>(&array.layout))
        share(items->read);
}

} // namespace tg
