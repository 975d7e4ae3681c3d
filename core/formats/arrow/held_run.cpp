#include "core/formats/arrow/held_run.h"

#include "core/formats/arrow/arrow_helper.h"

#include <numeric>

namespace tg::columnar {
namespace {

/// Whether the lists in some slots all have this length.
bool haveLength(const RunView::Level& lists, int64_t first, int64_t end, int64_t length) {
    for (int64_t slot = first; slot < end; ++slot) {
        if (lists.offsets[slot + 1] - lists.offsets[slot] != length || lists.isMissing(slot))
            return false;
    }
    return true;
}

void locate(const RunView& run, size_t level, int64_t slot, std::span<const int64_t> lengths,
            std::vector<int64_t>& positions) {
    if (level == lengths.size())
        return positions.push_back(slot);
    const RunView::Level& lists = run.levels[level];
    if (lists.isMissing(slot))
        return positions.resize(
            positions.size() + elementCount(Shape(lengths.begin() + level, lengths.end())), -1);
    const int64_t length = lists.offsets[slot + 1] - lists.offsets[slot];
    if (length != lengths[level])
        fail(ErrorKind::Damaged, "it is damaged: a list has {}, where its type has {}",
             formatCount(length, "item"), formatCount(lengths[level]));
    for (int64_t i = 0; i < length; ++i)
        locate(run, level + 1, lists.offsets[slot] + i, lengths, positions);
}

void spell(const RunView& run, size_t level, int64_t slot,
           const std::function<std::string(int64_t)>& leafText, std::string& text) {
    const RunView::Level& own = run.levels[level];
    if (own.isMissing(slot)) {
        text += "null";
    } else if (level + 1 == run.levels.size()) {
        text += leafText(slot);
    } else {
        text += '[';
        for (int64_t item = own.offsets[slot]; item < own.offsets[slot + 1]; ++item)
            spell(run, level + 1, item, leafText, text.append(item > own.offsets[slot] ? ", " : ""));
        text += ']';
    }
    if (std::ssize(text) > limits::cellBytes)
        fail(ErrorKind::OverLimit, "a cell is over the limit of {}", formatBytes(limits::cellBytes));
}

} // namespace

HeldRun::HeldRun(Bytes frame, DType dtype)
    : RunView(unpacked<RunView>(frame)), m_frame(std::move(frame)), m_dtype(dtype) {}

void HeldRun::validate(int64_t count, size_t lists, bool hasValues) const {
    bool isSound = levels.size() == lists + 1 && rows() == count;
    for (size_t level = 0; isSound && level <= lists; ++level) {
        const auto& [slots, offsets, validity] = levels[level];
        isSound =
            slots >= 0 && slots <= limits::chunkBytes && (validity.empty() || std::ssize(validity) == slots);
        if (level < lists || (hasValues && m_dtype == DType::String))
            isSound = isSound && std::ssize(offsets) == slots + 1 && offsets[0] == 0 &&
                      std::ranges::is_sorted(offsets) &&
                      offsets.back() == (level < lists ? levels[level + 1].count : std::ssize(values));
        else if (hasValues)
            isSound = isSound && std::ssize(values) == slots * dtypeSize(m_dtype);
    }
    if (!isSound)
        fail(ErrorKind::Damaged, "it is damaged: its values do not fit its rows");
}

bool HeldRun::lacksAny() const {
    return std::ranges::any_of(levels, [](const Level& level) { return !level.validity.empty(); });
}

template <typename T> Bytes HeldRun::share(std::span<const T> part) const {
    return part.empty() ? Bytes()
                        : m_frame.part(reinterpret_cast<const uint8_t*>(part.data()) - m_frame.data(),
                                       static_cast<int64_t>(part.size_bytes()));
}

Block HeldRun::leaves() const {
    const Level& last = levels.back();
    return {m_dtype, {last.count}, share(values), share(last.offsets), share(last.validity)};
}

Block HeldRun::cells(size_t level, int64_t first, int64_t count, std::span<const int64_t> lengths) const {
    Shape shape{count};
    shape.insert(shape.end(), lengths.begin() + level, lengths.end());
    validateShape(shape, sizeof(int64_t));
    int64_t begin = first;
    int64_t end = first + count;
    size_t reached = level;
    for (; reached < depth() && haveLength(levels[reached], begin, end, lengths[reached]); ++reached) {
        begin = levels[reached].offsets[begin];
        end = levels[reached].offsets[end];
    }
    Block all = leaves();
    if (reached == depth() && (end - begin == all.count() || m_dtype != DType::String)) {
        all.shape = shape;
        if (level == 0 && count == rows())
            return all;
        if (m_dtype != DType::String) { // A copy, so that an item does not keep all its neighbours.
            const auto copy = [](const Bytes& from, int64_t offset, int64_t size) {
                return from.size() == 0 ? Bytes()
                                        : Bytes::from(std::string(from.text().substr(offset, size)));
            };
            const int64_t size = dtypeSize(m_dtype);
            return {m_dtype,
                    shape,
                    copy(all.data, begin * size, (end - begin) * size),
                    {},
                    copy(all.validity, begin, end - begin)};
        }
    }
    if (elementCount(shape) > limits::chunkBytes / 8)
        fail(ErrorKind::OverLimit, "its rows are over the limit of 2 GiB for one chunk");
    std::vector<int64_t> positions;
    for (int64_t slot = first; slot < first + count; ++slot)
        locate(*this, level, slot, lengths, positions);
    return gathered(all, positions, shape);
}

Shape HeldRun::shapeOfRow(int64_t row, std::span<const int64_t> declared) const {
    Shape shape;
    for (int64_t first = row, end = row + 1; shape.size() < depth();) {
        const Level& lists = levels[shape.size()];
        const int64_t length = declared[shape.size()];
        shape.push_back(length != anyLength ? length
                        : first < end       ? lists.offsets[first + 1] - lists.offsets[first]
                                            : 0);
        first = lists.offsets[first];
        end = lists.offsets[end];
    }
    return shape;
}

bool HeldRun::hasRectangularRows(std::span<const int64_t> declared) const {
    for (int64_t row = 0; row < rows(); ++row) {
        int64_t first = row;
        int64_t end = row + 1;
        for (size_t level = 1; level < depth(); ++level) {
            first = levels[level - 1].offsets[first];
            end = levels[level - 1].offsets[end];
            const Level& lists = levels[level];
            if (first < end && declared[level] == anyLength &&
                !haveLength(lists, first, end, lists.offsets[first + 1] - lists.offsets[first]))
                return false;
        }
    }
    return true;
}

std::string HeldRun::rowText(int64_t row, const std::function<std::string(int64_t)>& leafText) const {
    std::string text;
    spell(*this, 0, row, leafText, text);
    return text;
}

Block gathered(const Block& values, std::span<const int64_t> positions, Shape shape) {
    Block result;
    if (values.dtype == DType::String) {
        std::vector<std::string_view> strings;
        for (const int64_t position : positions)
            strings.push_back(position < 0 ? "" : values.stringAt(position));
        result = Block::ofStrings(std::move(shape), strings);
    } else {
        result = Block::allocate(values.dtype, std::move(shape));
        const int64_t size = dtypeSize(values.dtype);
        for (uint8_t* out = result.data.writable().data(); const int64_t position : positions)
            out = position < 0 ? std::fill_n(out, size, 0)
                               : std::copy_n(values.data.data() + position * size, size, out);
    }
    const auto isMissing = [&](int64_t position) { return position < 0 || values.isMissing(position); };
    if (std::ranges::any_of(positions, isMissing)) {
        result.validity = Bytes::allocate(std::ssize(positions));
        std::ranges::transform(positions, result.validity.writable().begin(), std::not_fn(isMissing));
    }
    return result;
}

} // namespace tg::columnar
