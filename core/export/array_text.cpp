#include "core/export/array_text.h"

#include "core/engine/cells.h"
#include "core/engine/slicer.h"
#include "core/io/bytes/byte_source.h"
#include "core/text/text.h"

#include <algorithm>

namespace tg {
namespace {

constexpr int64_t fullUpTo = 1000;
constexpr int64_t edgeItems = 3;
constexpr int64_t mostShown = 1'000'000;
constexpr size_t lineWidth = 75;

/// Damage spreads through a compressed stream, so inflate the rest, unless a glance would become a wait.
void verifyStream(const Array& array, const Box& box, Job& job) {
    const auto* strided = std::get_if<Strided>(&array.layout);
    if (strided && strided->source->hints().sequential &&
        (shapeOf(box) == array.shape || array.byteSize() <= 256 * MiB))
        verifyAfterReading(array, box, job);
}

class Printer {
public:
    Printer(const Array& array, const Slice& slice, Job& job)
        : m_array(array), m_shape(slice.shape()), m_abbreviates(elementCount(m_shape) > fullUpTo),
          m_job(job) {
        Shape shown = m_shape;
        std::ranges::transform(shown, shown.begin(), [&](int64_t n) { return isCut(n) ? 2 * edgeItems : n; });
        if (elementCount(shown) > mostShown)
            fail(ErrorKind::OverLimit,
                 "even abbreviated, that is over the limit of {} values; choose a slice",
                 formatCount(mostShown));
        collect(slice.box, 0);
    }

    std::string text() {
        if (m_cells.empty())
            return "[]";
        if (m_shape.empty())
            return m_cells.front();
        if (m_array.dtype != DType::String && !m_array.items())
            m_width = std::ranges::max_element(m_cells, {}, &std::string::size)->size();
        print(0);
        return m_text;
    }

private:
    bool isCut(int64_t length) const { return m_abbreviates && length > 2 * edgeItems; }

    /// Reads, in row-major order, what is shown of `box`, whose axes before `axis` are settled.
    void collect(Box box, size_t axis) {
        const auto rest = std::span(box).subspan(axis);
        if (std::ranges::none_of(rest, [&](const Range& range) { return isCut(range.count); })) {
            const Cells cells(m_array, box, m_job);
            for (int64_t i = 0, count = cells.count(); i < count; ++i) {
                // NumPy quotes dates too. It would leave the unit off a duration, which we keep.
                const bool isQuoted = (m_array.dtype == DType::String && !m_array.items()) ||
                                      (dtypeKind(m_array.dtype) == DTypeKind::Time && !m_shape.empty());
                // As NumPy prints a masked value.
                m_cells.push_back(cells.isMissing(i) ? "--"
                                  : isQuoted         ? literalOf(cells.textAt(i))
                                                     : cells.textAt(i));
            }
            return;
        }
        const Range whole = box[axis];
        const int64_t run = axis + 1 == box.size() ? edgeItems : 1;
        for (int64_t i = 0; i < whole.count; i += run) {
            if (isCut(whole.count) && i == edgeItems)
                i = whole.count - edgeItems;
            box[axis] = whole.part(i, run);
            collect(box, axis + 1);
        }
    }

    void print(size_t axis) {
        const bool isLast = axis + 1 == m_shape.size();
        const bool cut = isCut(m_shape[axis]);
        m_text += '[';
        for (int64_t i = 0; i < (cut ? 2 * edgeItems + 1 : m_shape[axis]); ++i) {
            const bool isGap = cut && i == edgeItems;
            std::string word;
            if (isGap || isLast)
                word = isGap ? "..." : fmt::format("{:>{}}", m_cells[m_next++], m_width);
            const size_t column = m_text.size() - (m_text.rfind('\n') + 1);
            if (i > 0 && isLast && column + 1 + word.size() + m_shape.size() <= lineWidth)
                m_text += ' ';
            else if (i > 0)
                m_text +=
                    std::string(isLast ? 1 : m_shape.size() - axis - 1, '\n') + std::string(axis + 1, ' ');
            m_text += word;
            if (word.empty())
                print(axis + 1);
        }
        m_text += ']';
    }

    const Array& m_array;
    Shape m_shape;
    bool m_abbreviates;
    Job& m_job;
    std::vector<std::string> m_cells;
    size_t m_width = 0;
    size_t m_next = 0;
    std::string m_text;
};

} // namespace

std::string abbreviatedText(const Array& array, const Slice& slice, Job& job) {
    std::string text = Printer(array, slice, job).text();
    if (!array.table())
        verifyStream(array, slice.box, job);
    for (const auto& [values, part] : array.table() ? columnsIn(array, slice) : std::vector<ColumnSlice>())
        verifyStream(*values, part.box, job);
    return text;
}

} // namespace tg
