#include "app/arrow/ipc_batch.h"

#include "core/formats/arrow/wire/flat_table.h"

namespace tg::columnar {
namespace {

[[noreturn]] void failMismatch() {
    failDamaged("a record batch does not match the schema");
}

} // namespace

const IpcBatch::Node& IpcBatch::nodeOf(const Step& step) const {
    if (step.node >= std::ssize(nodes))
        failMismatch();
    return nodes[step.node];
}

int64_t IpcBatch::bufferOf(const Step& step, int64_t own) const {
    const bool hasViews = isView(*step.type);
    if (step.viewsBefore + (hasViews ? 1 : 0) > std::ssize(viewBuffers))
        failMismatch();
    const int64_t before = step.viewsBefore > 0 ? viewBuffers[step.viewsBefore - 1] : 0;
    const int64_t place = step.buffer + before + own;
    if (place >= std::ssize(buffers) || (hasViews && own >= 2 + viewBuffers[step.viewsBefore] - before))
        failMismatch();
    return place;
}

void BatchReader::read(int64_t first, int64_t count) {
    add(0, 0, {first, count});
    for (auto& [place, buffer] : std::exchange(m_buffers, {}))
        keep({m_owner, m_batch.number, place}, std::move(buffer));
}

std::string_view BatchReader::view(const Step& step, int64_t own, int64_t offset, int64_t length) {
    const int64_t place = m_batch.bufferOf(step, own);
    std::unique_ptr<IpcBuffer>& buffer = m_buffers[place];
    if (!buffer)
        buffer = takeKept<IpcBuffer>({m_owner, m_batch.number, place});
    if (const auto [begin, size] = m_batch.buffers[place]; !buffer)
        buffer = std::make_unique<IpcBuffer>(begin, size, m_batch.codec);
    return buffer->view(offset, length);
}

std::vector<int64_t> BatchReader::integers(const Step& step, int64_t own, int64_t first, int64_t count,
                                           int width, bool isSigned) {
    const std::string_view bytes = view(step, own, first * width, count * width);
    std::vector<int64_t> numbers(count);
    const auto load = [&]<typename T>(T) {
        for (int64_t i = 0; i < count; ++i) {
            const T number = FlatTable::load<T>(bytes, i * width);
            numbers[i] =
                isSigned ? number : static_cast<int64_t>(static_cast<std::make_unsigned_t<T>>(number));
        }
    };
    width == 1   ? load(int8_t{})
    : width == 2 ? load(int16_t{})
    : width == 4 ? load(int32_t{})
                 : load(int64_t{});
    return numbers;
}

std::vector<uint8_t> BatchReader::bits(const Step& step, int64_t own, int64_t first, int64_t count) {
    const int64_t skipped = first % 8;
    const std::string_view bytes = view(step, own, first / 8, (skipped + count + 7) / 8);
    std::vector<uint8_t> marks(count);
    for (int64_t i = 0; i < count; ++i)
        marks[i] = bytes[(skipped + i) / 8] >> (skipped + i) % 8 & 1;
    return marks;
}

void BatchReader::add(size_t step, int64_t level, Slots slots) {
    constexpr int64_t mostSlots = int64_t{1} << 48;
    if (slots.count == 0)
        return;
    const Step& own = m_steps[step];
    const auto [length, nulls] = m_batch.nodeOf(own);
    if (slots.first < 0 || length < 0 || length > mostSlots || slots.count > length - slots.first)
        failDamaged("a list reaches beyond its values");
    if (slots.count > limits::chunkBytes)
        fail(ErrorKind::OverLimit, "its rows are over the limit of 2 GiB for one chunk");
    if (own.type->id() == arrow::Type::NA) {
        m_builder.mark(level, false, slots.count);
        return m_builder.addBlanks(slots.count);
    }
    if (nulls != 0) {
        std::vector<uint8_t> marks = bits(own, 0, slots.first, slots.count);
        for (int64_t i = 0; i < slots.count; ++i)
            marks[i] = slots.has(i) ? marks[i] : 0;
        slots.marks = std::move(marks);
    }
    if (step + 1 == m_steps.size())
        m_dictionary ? addIndexed(own, slots) : addValues(own, slots);
    else if (own.type->id() == arrow::Type::STRUCT)
        add(step + 1, level, std::move(slots));
    else
        addLists(step, level, slots);
}

void BatchReader::addLists(size_t step, int64_t level, const Slots& slots) {
    const Step& own = m_steps[step];
    const arrow::Type::type kind = own.type->id();
    const int width = kind == arrow::Type::LARGE_LIST || kind == arrow::Type::LARGE_LIST_VIEW ? 8 : 4;
    std::vector<int64_t> begins;
    std::vector<int64_t> sizes;
    if (kind == arrow::Type::FIXED_SIZE_LIST) {
        const int64_t size = static_cast<const arrow::FixedSizeListType*>(own.type)->list_size();
        if (size > 0 && slots.first + slots.count > m_batch.nodeOf(m_steps[step + 1]).length / size)
            failDamaged("a list reaches beyond its values");
        for (int64_t i = 0; i <= slots.count; ++i)
            begins.push_back((slots.first + i) * size);
    } else if (arrow::is_list_view(kind)) {
        begins = integers(own, 1, slots.first, slots.count, width);
        sizes = integers(own, 2, slots.first, slots.count, width);
    } else {
        begins = integers(own, 1, slots.first, slots.count + 1, width);
    }
    Slots items;
    for (int64_t i = 0; i < slots.count; ++i) {
        const int64_t size = !slots.has(i)   ? 0
                             : begins[i] < 0 ? -1
                             : sizes.empty() ? std::max<int64_t>(begins[i + 1], -1) - begins[i]
                                             : sizes[i];
        if (size < 0 || size > limits::chunkBytes)
            failDamaged("a list has an impossible length");
        if (size > 0 && begins[i] - items.count != items.first)
            add(step + 1, level + 1, std::exchange(items, {begins[i]}));
        m_builder.addList(level, slots.has(i), items.count);
        items.count += size;
    }
    add(step + 1, level + 1, std::move(items));
}

void BatchReader::addIndexed(const Step& step, const Slots& slots) {
    const std::vector<int64_t> indices = integers(step, 1, slots.first, slots.count, step.type->byte_width(),
                                                  arrow::is_signed_integer(step.type->id()));
    const Run::Level& entries = m_dictionary->levels[0];
    for (int64_t i = 0; i < slots.count; ++i) {
        if (slots.has(i) && (indices[i] < 0 || indices[i] >= entries.count))
            failDamaged("an index lies outside its dictionary");
        const bool isPresent = slots.has(i) && !entries.isMissing(indices[i]);
        m_builder.mark(m_builder.depth(), isPresent, 1);
        isPresent ? m_builder.addFrom(*m_dictionary, indices[i]) : m_builder.addBlanks(1);
    }
}

void BatchReader::addValues(const Step& step, const Slots& slots) {
    for (int64_t i = 0, end = 0; i < slots.count; i = end) {
        for (end = slots.marks.empty() ? slots.count : i;
             end < slots.count && slots.has(end) == slots.has(i);)
            ++end;
        m_builder.mark(m_builder.depth(), slots.has(i), end - i);
    }
    const arrow::Type::type kind = step.type->id();
    if (m_builder.skipsValues())
        return;
    if (isView(*step.type)) {
        addViews(step, slots);
    } else if (arrow::is_base_binary_like(kind)) {
        const std::vector<int64_t> offsets =
            integers(step, 1, slots.first, slots.count + 1, arrow::is_large_binary_like(kind) ? 8 : 4);
        if (offsets[0] < 0 || !std::ranges::is_sorted(offsets))
            failDamaged("a string has an impossible length");
        const std::string_view all = view(step, 2, offsets[0], offsets.back() - offsets[0]);
        for (int64_t i = 0; i < slots.count; ++i)
            m_builder.addBytes(slots.has(i) ? all.substr(offsets[i] - offsets[0], offsets[i + 1] - offsets[i])
                                            : "");
    } else if (kind == arrow::Type::BOOL) {
        m_builder.addNumbers(bits(step, 1, slots.first, slots.count).data(), slots.count, 1);
    } else {
        const int64_t width = step.type->byte_width();
        if (width > 0 && slots.first + slots.count > INT64_MAX / width)
            failDamaged("it points beyond the end of a buffer");
        const std::string_view all = view(step, 1, slots.first * width, slots.count * width);
        if (kind != arrow::Type::FIXED_SIZE_BINARY)
            return m_builder.addNumbers(all.data(), slots.count, width);
        for (int64_t i = 0; i < slots.count; ++i)
            m_builder.addBytes(all.substr(i * width, width));
    }
}

void BatchReader::addViews(const Step& step, const Slots& slots) {
    constexpr int64_t viewBytes = 16;
    constexpr int32_t longestInline = 12;
    const std::string_view views = view(step, 1, slots.first * viewBytes, slots.count * viewBytes);
    for (int64_t i = 0; i < slots.count; ++i) {
        const auto word = [&](int64_t number) {
            return FlatTable::load<int32_t>(views, i * viewBytes + 4 * number);
        };
        const int32_t length = slots.has(i) ? word(0) : 0;
        if (length < 0 || (length > longestInline && word(2) < 0))
            failDamaged("a string has an impossible length");
        m_builder.addBytes(length <= longestInline ? views.substr(i * viewBytes + 4, length)
                                                   : view(step, int64_t{2} + word(2), word(3), length));
    }
}

} // namespace tg::columnar
