#include "core/array/convert.h"
#include "core/engine/computed_layout.h"
#include "core/formats/netcdf/decoding.h"

#include <QFloat16>

#include <algorithm>
#include <cmath>

namespace tg::cf {
namespace {

struct Numbers {
    std::vector<long double> values;
    /// None for JSON, whose numbers take the type of what they meet, as Python's do.
    std::optional<DType> dtype;
};

bool isReal(DType dtype) {
    const DTypeKind kind = dtypeKind(dtype);
    return kind == DTypeKind::Signed || kind == DTypeKind::Unsigned || kind == DTypeKind::Float;
}

/// Nothing unless it is a real number or a list of them.
std::optional<Numbers> numbersIn(const AttributeValue& attribute) {
    Numbers numbers;
    if (const Block* block = attribute.block(); block && isReal(block->dtype)) {
        numbers.dtype = block->dtype;
        visitNumeric(block->dtype, [&]<typename T>(T) {
            if constexpr (std::is_arithmetic_v<T>)
                numbers.values.assign(block->values<T>().begin(), block->values<T>().end());
            else if constexpr (isSmallFloat<T>)
                for (const T value : block->values<T>())
                    numbers.values.push_back(floatOf(block->dtype, value));
        });
        return numbers;
    }
    const auto add = [&](const AttributeValue& one) {
        const std::optional<double> real = one.real();
        const Json* json = one.json();
        if (json && json->kind() == Json::Kind::Integer) // A double would round a long one.
            numbers.values.push_back(std::strtold(std::string(json->text()).c_str(), nullptr));
        else if (const std::optional<int64_t> whole = one.integer())
            numbers.values.push_back(*whole);
        else if (real)
            numbers.values.push_back(*real);
        return real.has_value();
    };
    const Json* list = attribute.json();
    const bool areNumbers =
        list && list->isArray() ? std::ranges::all_of(list->items(), add) : add(attribute);
    return areNumbers ? std::optional(numbers) : std::nullopt;
}

DType withSignOf(const Array& stored) {
    const std::string isUnsigned = textOf(stored.attributes, "_Unsigned");
    const std::string_view name = dtypeName(stored.dtype);
    if (dtypeKind(stored.dtype) == DTypeKind::Signed && isUnsigned == "true")
        return dtypeNamed(fmt::format("u{}", name)).value_or(stored.dtype);
    if (dtypeKind(stored.dtype) == DTypeKind::Unsigned && isUnsigned == "false")
        return dtypeNamed(name.substr(1)).value_or(stored.dtype);
    return stored.dtype;
}

Fills fillsOf(Array& stored, DType dtype) {
    Fills fills;
    const long double span = std::ldexp(1.0L, static_cast<int>(8 * dtypeSize(dtype)));
    for (const char* name : {"_FillValue", "missing_value"}) {
        const std::optional<AttributeValue> attribute = stored.attributes.find(name);
        const std::optional<Numbers> numbers = attribute ? numbersIn(*attribute) : Numbers{};
        if (!numbers) {
            stored.notes.push_back(fmt::format("its {} is not a number, so no value is masked by it", name));
            continue;
        }
        // Each costs a pass over the values.
        if (constexpr size_t mostFills = 256; numbers->values.size() > mostFills)
            fail(ErrorKind::OverLimit, "it has more than the limit of {} missing values", mostFills);
        for (long double fill : numbers->values) {
            if (!numbers->dtype && dtype == DType::Float16)
                fill = static_cast<float>(qfloat16(static_cast<float>(fill)));
            if (!numbers->dtype && dtype == DType::Float32)
                fill = static_cast<float>(fill);
            if (dtype != stored.dtype && dtypeKind(dtype) == DTypeKind::Unsigned && fill < 0)
                fill += span;
            else if (dtype != stored.dtype && dtypeKind(dtype) == DTypeKind::Signed && fill >= span / 2)
                fill -= span;
            if (!std::isnan(fill) && std::ranges::find(fills, fill) == fills.end())
                fills.push_back(fill);
        }
    }
    return fills;
}

/// Gives the type of the attribute, which is float64 for anything but a float32.
DType readFactor(Array& stored, const char* name, std::optional<double>& factor, bool& isUnusable) {
    const std::optional<AttributeValue> attribute = stored.attributes.find(name);
    if (!attribute)
        return DType::Float32;
    const Numbers numbers = numbersIn(*attribute).value_or(Numbers{});
    if (numbers.values.size() == 1 && std::isfinite(numbers.values[0])) {
        factor = static_cast<double>(numbers.values[0]);
    } else {
        isUnusable = true;
        stored.notes.push_back(
            fmt::format("its {} is not a number, so the values are as stored, unscaled", name));
    }
    return numbers.dtype == DType::Float32 ? DType::Float32 : DType::Float64;
}

/// Nothing if no value of the type equals it.
template <typename T> std::optional<T> exactlyAs(long double value) {
    if (std::is_integral_v<T> &&
        (value < std::numeric_limits<T>::lowest() || value > std::numeric_limits<T>::max()))
        return std::nullopt;
    return static_cast<T>(value) == value ? std::optional(static_cast<T>(value)) : std::nullopt;
}

template <typename In, typename Out>
void unpack(std::span<const In> in, const Packing& packing, std::span<Out> out) {
    // These two change no value, not even -0.0.
    const auto scale = static_cast<Out>(packing.scale.value_or(1));
    const auto offset = static_cast<Out>(packing.offset.value_or(-0.0));
    const auto unpackRun = [&](size_t first, auto count) {
        for (size_t i = 0; i < count; ++i)
            out[first + i] = static_cast<Out>(in[first + i]) * scale + offset;
    };
    // A fixed count lets the compiler use vectors.
    constexpr std::integral_constant<size_t, 64> run;
    size_t done = 0;
    for (; done + run <= in.size(); done += run)
        unpackRun(done, run);
    unpackRun(done, in.size() - done);
    for (const long double given : packing.fills) {
        const std::optional<In> fill = exactlyAs<In>(given);
        for (size_t i = 0; fill && i < in.size(); ++i) {
            if (in[i] == *fill)
                out[i] = std::numeric_limits<Out>::quiet_NaN();
        }
    }
}

} // namespace

std::string textOf(const Attributes& attributes, std::string_view name) {
    const std::optional<AttributeValue> attribute = attributes.find(name);
    return attribute ? std::string(attribute->string().value_or("")) : "";
}

Packing packingOf(Array& stored) {
    Packing packing{.dtype = withSignOf(stored)};
    packing.fills = fillsOf(stored, packing.dtype);
    const DType scaleType = readFactor(stored, "scale_factor", packing.scale, packing.isScaleUnusable);
    const DType offsetType = readFactor(stored, "add_offset", packing.offset, packing.isScaleUnusable);
    if (packing.isScaleUnusable)
        packing.scale = packing.offset = std::nullopt;
    if (dtypeKind(stored.dtype) == DTypeKind::Complex) {
        if (packing.isScaled() || !packing.fills.empty())
            stored.notes.emplace_back("a scale, offset or fill value is not applied to complex numbers");
        return {.dtype = stored.dtype, .isScaleUnusable = packing.isScaled()};
    }

    const bool isFloat = dtypeKind(stored.dtype) == DTypeKind::Float;
    const int64_t size = dtypeSize(stored.dtype);
    bool isSingle = size <= (isFloat ? 4 : 2);
    if (packing.offset)
        isSingle = packing.scale && scaleType == DType::Float32 && offsetType == DType::Float32 &&
                   (isFloat || size != 4);
    else if (packing.scale)
        isSingle = scaleType == DType::Float32;
    packing.unpackedType = isSingle ? DType::Float32 : DType::Float64;
    return packing;
}

Array unpacked(const Array& array, const Packing& packing) {
    Array result =
        converted(std::make_shared<const Array>(array), packing.unpackedType, [packing](const Block& block) {
            const bool isSmall = dtypeKind(block.dtype) == DTypeKind::Float && dtypeSize(block.dtype) < 4;
            const Block stored = isSmall ? widened(block, DType::Float32) : block;
            Block values = Block::allocate(packing.unpackedType, stored.shape);
            visitNumeric(stored.dtype, [&]<typename T>(T) {
                if constexpr (std::is_arithmetic_v<T>) {
                    if (values.dtype == DType::Float32)
                        unpack(stored.values<T>(), packing, values.writable<float>());
                    else
                        unpack(stored.values<T>(), packing, values.writable<double>());
                }
            });
            return values;
        });
    result.categories = nullptr; // Those of an enum are for integers.
    return result;
}

} // namespace tg::cf
