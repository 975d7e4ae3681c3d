#include "core/engine/strided_reader.h"
#include "core/formats/zarr/codecs/codec.h"
#include "core/formats/zarr/values.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace tg::zarr {
namespace {

/// Holds any of the values exactly.
using Exact = long double;

enum class Rounding { NearestEven, NearestAway, TowardsZero, TowardsPositive, TowardsNegative };

/// What `cast_value` does with a value that the other type lacks.
struct Casting {
    Rounding rounding = Rounding::NearestEven;
    bool clamps = false;
    bool wraps = false;
    std::map<Exact, Exact> replacements;
    std::optional<Exact> forNan;
};

void requireReal(DType dtype, bool isDecoded) {
    const DTypeKind kind = dtypeKind(dtype);
    const bool isSupportedFloat = kind == DTypeKind::Float && (!isDecoded || dtypeSize(dtype) >= 4);
    if (!isSupportedFloat && kind != DTypeKind::Signed && kind != DTypeKind::Unsigned)
        fail(ErrorKind::Unsupported, "it does not support {} values", dtypeName(dtype));
}

Block numbersIn(const Bytes& bytes, DType dtype) {
    const int64_t size = dtypeSize(dtype);
    if (bytes.size() % size != 0)
        fail(ErrorKind::Damaged, "it is damaged: {} bytes are no whole number of {}", bytes.size(),
             dtypeName(dtype));
    return decodeItems(dtype, {bytes.size() / size}, {.itemSize = size}, bytes, false);
}

void readExactly(const Block& block, int64_t first, std::span<Exact> out) {
    visitNumeric(block.dtype, [&]<typename T>(T) {
        const std::span<const T> values = block.values<T>().subspan(first, out.size());
        if constexpr (std::is_arithmetic_v<T>)
            std::ranges::copy(values, out.begin());
        else if constexpr (isSmallFloat<T>)
            std::ranges::transform(values, out.begin(), [&](T value) { return floatOf(block.dtype, value); });
    });
}

Exact exactScalar(const Json& value, DType dtype) {
    Exact number = 0;
    readExactly(scalarOf(value, dtype), 0, {&number, 1});
    return number;
}

/// One of the two neighbours between which `value` lies. `nearestEven` is what the usual rounding gives.
Exact rounded(Exact value, Exact below, Exact above, Exact nearestEven, Rounding rounding) {
    if (rounding == Rounding::NearestAway && value - below == above - value)
        return value < 0 ? below : above;
    if (rounding == Rounding::TowardsZero)
        return value < 0 ? above : below;
    return rounding == Rounding::TowardsPositive   ? above
           : rounding == Rounding::TowardsNegative ? below
                                                   : nearestEven;
}

template <std::floating_point T> T castTo(Exact value, const Casting& casting) {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const auto near = static_cast<T>(value);
    if (near == value || std::isnan(value))
        return near;
    if (std::isinf(near) && !casting.clamps)
        fail(ErrorKind::Damaged, "it is damaged: a codec gives {}, which its floats cannot hold", value);
    return static_cast<T>(rounded(value, near < value ? near : std::nextafter(near, -infinity),
                                  near > value ? near : std::nextafter(near, infinity), near,
                                  casting.rounding));
}

template <std::integral T> T castTo(Exact value, const Casting& casting) {
    constexpr Exact lowest = std::numeric_limits<T>::min();
    constexpr Exact highest = std::numeric_limits<T>::max();
    if (const Exact near = std::rint(value); near != value)
        value = rounded(value, std::floor(value), std::ceil(value), near, casting.rounding);
    if (casting.clamps)
        value = std::clamp(value, lowest, highest);
    if (constexpr Exact span = highest - lowest + 1; casting.wraps && std::isfinite(value))
        value -= span * std::floor((value - lowest) / span);
    if (!(value >= lowest && value <= highest))
        fail(ErrorKind::Damaged, "it is damaged: a codec gives {}, which its integers cannot hold", value);
    return static_cast<T>(value);
}

Casting castingOf(const Json& settings, DType stored, DType plain) {
    constexpr auto roundings = std::to_array<std::string_view>(
        {"nearest-even", "nearest-away", "towards-zero", "towards-positive", "towards-negative"});
    Casting casting{.clamps = settings.textAt("out_of_range") == "clamp",
                    .wraps = settings.textAt("out_of_range") == "wrap"};
    if (const std::optional<Json> rounding = settings.find("rounding")) {
        const auto* found = std::ranges::find(roundings, rounding->text());
        if (found == roundings.end())
            rounding->failNot("a way of rounding");
        casting.rounding = static_cast<Rounding>(found - roundings.begin());
    }
    for (const Json& pair :
         settings.find("scalar_map").value_or(Json()).find("decode").value_or(Json()).items()) {
        if (pair.list().size() != 2)
            pair.failNot("a stored value and what it stands for");
        const Exact key = exactScalar(pair.items()[0], stored);
        const Exact value = exactScalar(pair.items()[1], plain);
        if (std::isnan(key))
            casting.forNan = casting.forNan.value_or(value);
        else
            casting.replacements.emplace(key, value);
    }
    return casting;
}

Codec castValue(const Json& settings, DType stored, DType plain) {
    const auto decode = [casting = castingOf(settings, stored, plain), stored, plain](const Bytes& bytes,
                                                                                      ExpectedSize) {
        const Block from = numbersIn(bytes, stored);
        Block to = Block::allocate(plain, from.shape);
        std::array<Exact, 512> buffer;
        for (int64_t done = 0, count = from.count(); done < count; done += std::ssize(buffer)) {
            const std::span<Exact> run(buffer.data(), std::min(std::ssize(buffer), count - done));
            readExactly(from, done, run);
            for (Exact& value : run) {
                if (std::isnan(value))
                    value = casting.forNan.value_or(value);
                else if (const auto found = casting.replacements.find(value);
                         found != casting.replacements.end())
                    value = found->second;
            }
            visitNumeric(plain, [&]<typename T>(T) {
                if constexpr (std::is_arithmetic_v<T>)
                    std::ranges::transform(run, to.writable<T>().begin() + done,
                                           [&](Exact value) { return castTo<T>(value, casting); });
            });
        }
        return to.data;
    };
    return {decode,
            [=](int64_t size) { return checkedMultiply(size / dtypeSize(plain), dtypeSize(stored)); }};
}

/// In the arithmetic of the values' own type, which for integers must be exact.
template <typename T> T unscaled(T value, T scale, T offset) {
    if constexpr (std::is_floating_point_v<T>) {
        return value / scale + offset;
    } else {
        __extension__ const __int128 wide = value;
        if (wide % scale != 0)
            fail(ErrorKind::Damaged, "it is damaged: {} is no multiple of its scale", +value);
        const auto whole = wide / scale + offset;
        return castTo<T>(static_cast<Exact>(whole), {});
    }
}

Codec scaleOffset(const Json& settings, DType dtype) {
    const std::optional<Json> given = settings.find("scale");
    const Exact scale = given ? exactScalar(*given, dtype) : 1;
    const Exact offset = exactScalar(settings.find("offset").value_or(Json()), dtype);
    if (given && scale == 0)
        given->failNot("a number other than 0");
    const auto decode = [=](const Bytes& bytes, ExpectedSize) {
        const Block from = numbersIn(bytes, dtype);
        Block to = Block::allocate(dtype, from.shape);
        visitNumeric(dtype, [&]<typename T>(T) {
            if constexpr (std::is_arithmetic_v<T>)
                std::ranges::transform(from.values<T>(), to.writable<T>().begin(),
                                       [by = static_cast<T>(scale), plus = static_cast<T>(offset)](T value) {
                                           return unscaled(value, by, plus);
                                       });
        });
        return to.data;
    };
    return {decode, std::identity()};
}

} // namespace

std::optional<Codec> valueCodecNamed(std::string_view name, const Json& settings,
                                     std::optional<DType>& dtype) {
    if (name != "scale_offset" && name != "cast_value")
        return std::nullopt;
    if (!dtype)
        fail(ErrorKind::Unsupported, "it is supported only on an array's own numbers");
    const DType plain = *dtype;
    requireReal(plain, true);
    if (name == "scale_offset")
        return scaleOffset(settings, plain);
    const std::string_view storedName = extensionOf(settings.at("data_type")).name;
    dtype = dtypeNamed(storedName);
    if (!dtype)
        fail(ErrorKind::Unsupported, "it does not support the data type {}", inQuotes(storedName));
    requireReal(*dtype, false);
    return castValue(settings, *dtype, plain);
}

} // namespace tg::zarr
