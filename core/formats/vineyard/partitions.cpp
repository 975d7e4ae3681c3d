#include "core/formats/vineyard/partitions.h"

#include "core/formats/vineyard/item_type.h"
#include "core/text/text.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace tg::vineyard {
namespace {

template <typename... Args> [[noreturn]] void failToFit(fmt::format_string<Args...> format, Args&&... args) {
    fail(ErrorKind::Damaged, "its partitions do not fit together: {}",
         fmt::format(format, std::forward<Args>(args)...));
}

/// By their numbers, which may have gaps.
std::vector<Tensor> membersOf(const Json& global) {
    constexpr std::string_view prefix = "partitions_-";
    std::map<int64_t, Tensor> numbered;
    for (const Json& member : global.items()) {
        if (!member.key().starts_with(prefix) || !member.isObject())
            continue;
        const std::string_view digits = member.key().substr(prefix.size());
        const char* end = digits.data() + digits.size();
        int64_t number = -1;
        if (std::from_chars(digits.data(), end, number).ptr != end || number < 0)
            fail(ErrorKind::Damaged, "the metadata is damaged: {} does not end in a partition's number",
                 inQuotes(member.key()));
        within(fmt::format("partition {}", number), [&] {
            auto parsed = Tensor::parse(member);
            if (const auto* unreadable = std::get_if<Unreadable>(&parsed))
                throw unreadable->reason;
            numbered[number] = std::get<Tensor>(std::move(parsed));
        });
    }
    if (numbered.empty())
        fail(ErrorKind::Unsupported, "it has no partitions");
    std::vector<Tensor> members;
    for (auto& [number, tensor] : numbered) {
        const Tensor& first = members.empty() ? tensor : members.front();
        if (tensor.item.dtype != first.item.dtype || tensor.shape.size() != first.shape.size())
            failToFit("one is {} {}, and another {} {}", dtypeName(first.item.dtype),
                      formatShape(first.shape), dtypeName(tensor.item.dtype), formatShape(tensor.shape));
        members.push_back(std::move(tensor));
    }
    return members;
}

bool knowsItsPlace(const Tensor& tensor) {
    return !tensor.partitionIndex.empty() && std::ranges::min(tensor.partitionIndex) >= 0;
}

/// Partitions that do not know their places are stacked, along the first axis unless another is named.
void stack(std::vector<Tensor>& members, const Json& global) {
    const size_t rank = members.front().shape.size();
    const Shape counts = integersAt(global, "partition_shape_");
    size_t axis = 0;
    if (counts.size() == rank && elementCount(counts) == std::ssize(members)) {
        axis = std::ranges::find(counts, std::ssize(members)) - counts.begin();
        const Shape whole = integersAt(global, "shape_");
        const bool mayStack = whole.size() == rank && rank > 0 &&
                              std::equal(whole.begin() + 1, whole.end(), members.front().shape.begin() + 1);
        if (axis == rank && members.size() > 1 && !mayStack)
            failToFit("they form a grid of {}, but have no partition_index_", formatShape(counts));
        axis = axis < rank ? axis : 0;
    }
    for (size_t i = 0; i < members.size(); ++i) {
        members[i].partitionIndex.assign(axis + 1, 0);
        members[i].partitionIndex[axis] = static_cast<int64_t>(i);
    }
}

/// Sorts them into row-major order, and gives the shape of their grid.
Shape arrange(std::vector<Tensor>& members) {
    Shape counts(members.front().shape.size(), 0);
    for (Tensor& member : members) {
        Index& index = member.partitionIndex;
        while (index.size() > counts.size() && index.back() == 0) // Some writers always give two.
            index.pop_back();
        if (index.size() > counts.size())
            failToFit("the index {} is too long for the shape {}", formatIndex(index),
                      formatShape(member.shape));
        index.resize(counts.size(), 0);
        for (size_t axis = 0; axis < counts.size(); ++axis)
            counts[axis] = std::max(counts[axis], checkedAdd(index[axis], 1));
    }
    std::ranges::sort(members, {}, &Tensor::partitionIndex);
    if (const auto twin = std::ranges::adjacent_find(members, {}, &Tensor::partitionIndex);
        twin != members.end())
        failToFit("two have the index {}", formatIndex(twin->partitionIndex));
    for (int64_t cell = 0; cell < elementCount(counts); ++cell) {
        const Index index = unravel(cell, counts);
        if (cell == std::ssize(members) || members[cell].partitionIndex != index)
            failToFit("none has the index {}", formatIndex(index));
    }
    return counts;
}

AxisCuts cutsAlong(size_t axis, int64_t parts, const std::vector<Tensor>& members) {
    std::vector<int64_t> lengths(parts, -1);
    for (const Tensor& member : members) {
        int64_t& length = lengths[member.partitionIndex[axis]];
        if (length >= 0 && length != member.shape[axis])
            failToFit("the one at {} has the shape {}, but its neighbours have {} along axis {}",
                      formatIndex(member.partitionIndex), formatShape(member.shape), length, axis);
        length = member.shape[axis];
    }
    std::vector<int64_t> bounds{0};
    for (const int64_t length : lengths) {
        if (length > 0)
            bounds.push_back(checkedAdd(bounds.back(), length));
    }
    return AxisCuts::at(std::move(bounds));
}

} // namespace

bool isGlobalTensor(const Json& object) {
    return typeNameOf(object) == "vineyard::GlobalTensor";
}

Partitions Partitions::only(const Tensor& tensor) {
    Partitions whole{.shape = tensor.shape, .tensors = {tensor}, .dtype = tensor.item.dtype};
    for (const int64_t length : tensor.shape)
        whole.grid.push_back(AxisCuts::every(length, length));
    return whole;
}

Partitions Partitions::of(const Json& global) {
    std::vector<Tensor> members = membersOf(global);
    if (!std::ranges::all_of(members, knowsItsPlace))
        stack(members, global);
    const Shape counts = arrange(members);

    Partitions whole{.dtype = members.front().item.dtype};
    for (size_t axis = 0; axis < counts.size(); ++axis) {
        const AxisCuts& cuts = whole.grid.emplace_back(cutsAlong(axis, counts[axis], members));
        whole.shape.push_back(cuts.begin(cuts.parts()));
    }
    validateShape(whole.shape, dtypeSize(whole.dtype));
    if (const Shape stated = integersAt(global, "shape_"); !stated.empty() && stated != whole.shape)
        failToFit("they make the shape {}, but the metadata says {}", formatShape(whole.shape),
                  formatShape(stated));
    std::erase_if(members, [](const Tensor& member) { return elementCount(member.shape) == 0; });
    whole.tensors = std::move(members);
    return whole;
}

} // namespace tg::vineyard
