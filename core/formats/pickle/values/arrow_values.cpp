#include "core/formats/pickle/values/arrow_values.h"

#include "core/array/block_builder.h"
#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/engine/slicer.h"
#include "core/io/bytes/block_source.h"
#include "core/text/text.h"

namespace tg::pickle {
namespace {

/// The buffers of one array, whose values begin at `first`.
struct ArrowBuffers {
    const Value& list;
    int64_t first;
    int64_t count;
    NumpyValues& numpy;

    ByteSourcePtr at(size_t position) const {
        const Value& bytes = list.at(position).argument(0);
        return numpy.bytesOf(bytes.className() == "bytearray" ? bytes.argument(0) : bytes);
    }

    Array numbers(size_t position, DType dtype, int64_t length) const {
        const int64_t size = dtypeSize(dtype);
        const ByteSourcePtr bytes = at(position);
        bytes->require(checkedMultiply(first, size), checkedMultiply(length, size), "a buffer of Arrow's");
        return {.dtype = dtype, .shape = {length}, .layout = Strided{bytes, first * size, {size}, size}};
    }

    Array bits(size_t position) const {
        const auto decode = [](int64_t, const uint8_t* stored, std::span<uint8_t> plain, Job&) {
            for (size_t i = 0; i < plain.size(); ++i)
                plain[i] = (stored[i / 8] >> (i % 8)) & 1;
        };
        const ByteSourcePtr bytes = at(position);
        const int64_t length = divideUp(checkedAdd(first, count), 8);
        bytes->require(0, length, "a buffer of Arrow's");
        const ByteSourcePtr unpacked = blockSource(bytes, 0, length, {1, 8, decode});
        return {.dtype = DType::Bool, .shape = {count}, .layout = Strided{unpacked, first, {1}}};
    }

    Array strings(DType offsetType) const {
        const ByteSourcePtr text = at(2);
        const auto offsets = std::make_shared<const Array>(numbers(1, offsetType, count > 0 ? count + 1 : 0));
        const auto read = [text, offsets](const Box& box, Job& job) {
            const Block block =
                widened(readBox(*offsets, {{box[0].start, 1, box[0].count + 1}}, job), DType::Int64);
            const auto bounds = block.values<int64_t>();
            if (bounds.front() < 0 || bounds.back() > text->sizeBound() || !std::ranges::is_sorted(bounds))
                fail(ErrorKind::Damaged, "the offsets of its strings are damaged");
            const Bytes run = text->fetch(bounds.front(), bounds.back() - bounds.front(), job);
            text->verify(job);
            BlockBuilder all(DType::String);
            for (size_t i = 1; i < bounds.size(); ++i)
                all.addString(run.text().substr(bounds[i - 1] - bounds.front(), bounds[i] - bounds[i - 1]));
            return all.finish();
        };
        const int64_t average = 8 + text->sizeBound() / std::max<int64_t>(1, count);
        return {.dtype = DType::String,
                .shape = {count},
                .layout =
                    computedLayout(rowMajorGrid({count}, 1 + 256 * KiB / average), {{}, 2 * average, read})};
    }
};

Array arrowValuesOf(const Value& type, const ArrowBuffers& buffers) {
    std::string_view name = type.className() == "type_for_alias" ? type.argument(0).text : type.className();
    if (name == "timestamp") {
        const auto unit = parseNumpyType(fmt::format("M8[{:.2}]", type.argument(0).text));
        if (const auto* known = std::get_if<NumpyItemType>(&unit)) {
            Array times = buffers.numbers(1, known->dtype, buffers.count);
            times.timeZone = type.argument(1).text.substr(0, 100);
            return times;
        }
    }
    if (name == "bool")
        return buffers.bits(1);
    if (name == "string" || name == "large_string" || name == "binary" || name == "large_binary") {
        Array strings = buffers.strings(name.starts_with("large") ? DType::Int64 : DType::Int32);
        strings.isBinary = name.ends_with("binary");
        return strings;
    }
    name = name == "double"      ? "float64"
           : name == "float"     ? "float32"
           : name == "halffloat" ? "float16"
                                 : name;
    if (const std::optional<DType> dtype = dtypeNamed(name); dtype && *dtype <= DType::Float64)
        return buffers.numbers(1, *dtype, buffers.count);
    fail(ErrorKind::Unsupported, "Arrow's type {} is not supported in a pickle; save the table as Parquet",
         inQuotes(name.substr(0, 100)));
}

std::string offsetText(int64_t seconds) {
    constexpr int64_t day = 86'400;
    if (seconds % 60 != 0 || seconds <= -day || seconds >= day)
        return {};
    const int64_t minutes = std::abs(seconds) / 60;
    return minutes == 0 ? "UTC"
                        : fmt::format("{}{:02}:{:02}", seconds < 0 ? '-' : '+', minutes / 60, minutes % 60);
}

} // namespace

Array arrowArrayOf(const Value& value, NumpyValues& numpy) {
    const bool isOneChunk = value.className() == "chunked_array" && value.argument(0).items.size() == 1;
    const Value& call = isOneChunk ? value.argument(0).at(0) : value;
    if (call.called() != "pyarrow.lib._restore_array")
        fail(ErrorKind::Unsupported, "this form of Arrow's arrays is not supported in a pickle");
    // Its type, length, number of nulls, offset and buffers.
    const Value& parts = call.argument(0);
    const ArrowBuffers buffers{parts.at(4), parts.at(3).asCount("offset"), parts.at(1).asCount("length"),
                               numpy};
    validateShape({buffers.count}, 16);
    Array array = arrowValuesOf(parts.at(0), buffers);
    if (parts.at(2).number != 0 && !parts.at(4).at(0).is(Value::Kind::None))
        array.validity = std::make_shared<const Array>(buffers.bits(0));
    return array;
}

std::string zoneOf(const Value& tzinfo) {
    const std::string_view name = tzinfo.called();
    const auto count = [](const Value& number) {
        return std::clamp<int64_t>(number.number, -1'000'000, 1'000'000);
    };
    // ZoneInfo is made by one of its own methods, which getattr finds.
    if (name == "pytz._p" || name.ends_with("ZoneInfo._unpickle") ||
        (tzinfo.is(Value::Kind::Object) &&
         tzinfo.at(Value::Callable).argument(0).text == "zoneinfo.ZoneInfo"))
        return std::string(tzinfo.argument(0).text.substr(0, 100));
    if (const Value& delta = tzinfo.argument(0); name == "datetime.timezone")
        return offsetText(count(delta.argument(0)) * 86'400 + count(delta.argument(1)));
    if (name == "pytz.FixedOffset")
        return offsetText(count(tzinfo.argument(0)) * 60);
    return name == "pytz._UTC" || name.ends_with(".tzutc") ? "UTC" : "";
}

} // namespace tg::pickle
