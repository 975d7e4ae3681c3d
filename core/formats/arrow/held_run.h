#pragma once

#include "core/array/block.h"
#include "core/formats/arrow/wire/messages.h"

namespace tg::columnar {

/// A run, with the frame that it lies in.
class HeldRun : public RunView {
public:
    HeldRun(Bytes frame, DType dtype);

    /// Throws unless it is a run of so many rows and lists, whose offsets all lie inside it.
    void validate(int64_t rows, size_t depth, bool hasValues) const;
    const Bytes& frame() const { return m_frame; }
    int64_t rows() const { return levels[0].count; }
    size_t depth() const { return levels.size() - 1; }
    /// At any level.
    bool lacksAny() const;

    /// The slots of the last level. It shares the frame.
    Block leaves() const;
    /// What lies below some slots of a level, in which each list has the length that `lengths` gives for its
    /// level. The values of a null list are missing. Throws if another length is met.
    Block cells(size_t level, int64_t first, int64_t count, std::span<const int64_t> lengths) const;
    /// The lengths of a row's list and, where `declared` has none, of the first list at each level in it.
    Shape shapeOfRow(int64_t row, std::span<const int64_t> declared) const;
    /// Whether each row's lists at each level have one length, and none inside a row is null unless its
    /// length is declared.
    bool hasRectangularRows(std::span<const int64_t> declared) const;
    /// A row's lists as JSON. `leafText` spells a value that is present.
    std::string rowText(int64_t row, const std::function<std::string(int64_t)>& leafText) const;

private:
    template <typename T> Bytes share(std::span<const T> part) const;

    Bytes m_frame;
    DType m_dtype;
};

/// A copy of the values at `positions`, where -1 stands for a missing one.
Block gathered(const Block& values, std::span<const int64_t> positions, Shape shape);

} // namespace tg::columnar
