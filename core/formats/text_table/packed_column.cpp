#include "core/formats/text_table/packed_column.h"

#include <algorithm>
#include <ranges>

namespace tg::text_table {
namespace {

/// The number of cells, and then the size of each part. A column without cells has no bytes at all.
using PackedHeader = std::array<uint32_t, 6>;

template <typename T> T numberAt(std::string_view packed, int64_t position) {
    T value;
    std::memcpy(&value, packed.data() + position * sizeof(T), sizeof(T));
    return value;
}

template <typename T> void widenIntegers(std::string_view packed, int64_t count, uint8_t* out) {
    for (int64_t i = 0; i < count; ++i)
        reinterpret_cast<int64_t*>(out)[i] = numberAt<T>(packed, i);
}

} // namespace

int64_t ColumnType::packedSize() const {
    if (dtype != DType::Int64)
        return dtype == DType::String ? 4 : dtypeSize(dtype);
    for (const int size : {1, 2, 4}) {
        if (const int64_t bound = int64_t{1} << (8 * size - 1); min >= -bound && max < bound)
            return size;
    }
    return 8;
}

void ColumnPacker::Buffer::grow(size_t more) {
    room = std::max<size_t>(2 * room, size + more + 64);
    auto larger = std::make_unique_for_overwrite<char[]>(room);
    std::copy_n(data.get(), size, larger.get());
    data = std::move(larger);
}

void ColumnPacker::listRow(int64_t row) {
    for (auto earlier = static_cast<uint32_t>(m_rows.size / 4); earlier < m_cells; ++earlier)
        m_rows.add(earlier);
    m_rows.add(static_cast<uint32_t>(row));
}

void ColumnPacker::beginCells(int64_t first, int64_t count) {
    if (count == 0)
        return;
    beginCell(first);
    for (int64_t i = 1; i < count && m_rows.size > 0; ++i)
        m_rows.add(static_cast<uint32_t>(first + i));
    m_cells += count - 1;
    m_lastRow += count - 1;
}

void ColumnPacker::addHole(DType dtype) {
    m_holes.add(static_cast<uint32_t>(m_values.size / m_size));
    if (dtype == DType::String)
        addString("");
    else
        addInteger(0);
}

Bytes ColumnPacker::pack(std::span<const ColumnPacker> columns) {
    const auto partsOf = [](const ColumnPacker& column) {
        return std::array{&column.m_rows, &column.m_lengths, &column.m_values, &column.m_text,
                          &column.m_holes};
    };
    std::vector<int64_t> directory{8 * (std::ssize(columns) + 1)};
    for (const ColumnPacker& column : columns) {
        size_t size = column.m_cells > 0 ? sizeof(PackedHeader) : 0;
        for (const Buffer* part : partsOf(column))
            size += part->size;
        directory.push_back(directory.back() + static_cast<int64_t>(size));
    }
    Bytes packed = Bytes::allocate(directory.back());
    auto* out = reinterpret_cast<char*>(packed.writable().data());
    out = std::copy_n(reinterpret_cast<const char*>(directory.data()), directory.front(), out);
    for (const ColumnPacker& column : columns) {
        if (column.m_cells == 0)
            continue;
        PackedHeader header{static_cast<uint32_t>(column.m_cells)};
        std::ranges::transform(partsOf(column), header.begin() + 1,
                               [](const Buffer* part) { return static_cast<uint32_t>(part->size); });
        out = std::copy_n(reinterpret_cast<const char*>(header.data()), sizeof header, out);
        for (const Buffer* part : partsOf(column))
            out = std::copy_n(part->data.get(), part->size, out);
    }
    return packed;
}

PackedColumn::PackedColumn(Bytes packed, const ColumnType& type, int64_t rows)
    : m_packed(std::move(packed)), m_type(type), m_rowCount(rows) {
    if (m_packed.size() == 0)
        return;
    const auto header = numberAt<PackedHeader>(m_packed.text(), 0);
    m_cells = header[0];
    size_t at = sizeof header;
    for (size_t i = 1; std::string_view * part : {&m_rows, &m_lengths, &m_values, &m_text, &m_holes}) {
        *part = m_packed.text().substr(at, header[i++]);
        at += part->size();
    }
}

int64_t PackedColumn::rowOf(int64_t cell) const {
    return m_rows.empty() ? cell : numberAt<uint32_t>(m_rows, cell);
}

std::string_view PackedColumn::stringAt(int64_t position) const {
    const uint32_t begin = position > 0 ? numberAt<uint32_t>(m_values, position - 1) : 0;
    return m_text.substr(begin, numberAt<uint32_t>(m_values, position) - begin);
}

void PackedColumn::copyNumbers(int64_t first, int64_t count, uint8_t* out) const {
    const int64_t size = m_type.packedSize();
    const std::string_view from = m_values.substr(first * size);
    if (size == dtypeSize(m_type.dtype))
        std::copy_n(reinterpret_cast<const uint8_t*>(from.data()), count * size, out);
    else if (size == 4)
        widenIntegers<int32_t>(from, count, out);
    else if (size == 2)
        widenIntegers<int16_t>(from, count, out);
    else
        widenIntegers<int8_t>(from, count, out);
}

Shape PackedColumn::shapeOfRows() const {
    Shape shape{m_rowCount};
    if (!m_type.isRagged)
        shape.insert(shape.end(), m_type.cellShape.begin(), m_type.cellShape.end());
    return shape;
}

Block PackedColumn::values() const {
    const int64_t inCell = elementCount(m_type.cellShape);
    if (m_type.dtype == DType::String) {
        Block ends = Block::allocate(DType::Int64, {m_rowCount * inCell + 1});
        int64_t* out = ends.writable<int64_t>().data();
        int64_t end = *out++ = 0;
        for (int64_t row = 0, cell = 0; row < m_rowCount; ++row) {
            const bool isPresent = cell < m_cells && rowOf(cell) == row;
            for (int64_t i = 0; i < inCell; ++i)
                *out++ = end = isPresent ? numberAt<uint32_t>(m_values, cell * inCell + i) : end;
            cell += isPresent ? 1 : 0;
        }
        return {DType::String, shapeOfRows(), Bytes::from(std::string(m_text)), ends.data};
    }
    Block block = Block::allocate(m_type.dtype, shapeOfRows());
    const std::span out = block.data.writable();
    if (m_cells < m_rowCount)
        std::ranges::fill(out, 0);
    const int64_t rowBytes = inCell * dtypeSize(m_type.dtype);
    for (int64_t first = 0, end = 0; first < m_cells; first = end) {
        end = m_rows.empty() ? m_cells : first + 1;
        while (end < m_cells && rowOf(end) == rowOf(end - 1) + 1)
            ++end;
        copyNumbers(first * inCell, (end - first) * inCell, out.data() + rowOf(first) * rowBytes);
    }
    return block;
}

Block PackedColumn::validity() const {
    Block block = Block::allocate(DType::Bool, shapeOfRows());
    const std::span out = block.data.writable();
    std::ranges::fill(out, 0);
    const int64_t inCell = m_type.isRagged ? 1 : elementCount(m_type.cellShape);
    for (int64_t cell = 0; cell < m_cells; ++cell) {
        if (inCell == 1)
            out[rowOf(cell)] = 1;
        else
            std::fill_n(out.data() + rowOf(cell) * inCell, inCell, 1);
    }
    for (int64_t i = 0; !m_type.isRagged && i < std::ssize(m_holes) / 4; ++i) {
        const int64_t hole = numberAt<uint32_t>(m_holes, i);
        out[rowOf(hole / inCell) * inCell + hole % inCell] = 0;
    }
    return block;
}

Block PackedColumn::item(int64_t first, Shape shape) const {
    const int64_t count = elementCount(shape);
    Block block;
    if (m_type.dtype == DType::String) {
        std::vector<std::string_view> strings(count);
        for (int64_t i = 0; i < count; ++i)
            strings[i] = stringAt(first + i);
        block = Block::ofStrings(std::move(shape), strings);
    } else {
        block = Block::allocate(m_type.dtype, std::move(shape));
        copyNumbers(first, count, block.data.writable().data());
    }
    const auto holeAt = [&](int i) { return int64_t{numberAt<uint32_t>(m_holes, i)}; };
    const auto holes = static_cast<int>(m_holes.size() / 4);
    const auto numbers = std::views::iota(0, holes);
    for (auto i = static_cast<int>(std::ranges::lower_bound(numbers, first, {}, holeAt) - numbers.begin());
         i < holes && holeAt(i) < first + count; ++i) {
        if (block.validity.size() == 0)
            block.validity = Bytes::from(std::string(count, '\1'));
        block.validity.writable()[holeAt(i) - first] = 0;
    }
    return block;
}

std::vector<Block> PackedColumn::items(int64_t first, int64_t step, int64_t count) const {
    const auto rank = std::ssize(m_type.cellShape);
    Shape shape(rank, 0);
    std::vector<Block> items(count, item(0, shape));
    for (int64_t cell = 0, position = 0; cell < m_cells; ++cell, position += elementCount(shape)) {
        for (int64_t axis = 0; axis < rank; ++axis)
            shape[axis] = numberAt<uint32_t>(m_lengths, cell * rank + axis);
        const auto [wanted, rest] = std::div(rowOf(cell) - first, step);
        if (rest == 0 && wanted >= 0 && wanted < count)
            items[wanted] = item(position, shape);
    }
    return items;
}

} // namespace tg::text_table
