#include "core/samples/fingerprints.h"

#include "core/array/convert.h"
#include "core/engine/pictures.h"
#include "core/engine/strided_copy.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace tg {
namespace {

/// How the samples of a split are brought into the layout of the first split that could hold them too.
struct Arrangement {
    size_t model = 0;
    /// If above 1, a sample is a matrix of so many rows, which has to be transposed.
    int64_t rows = 1;
};

Shape longAxesOf(const Array& images) {
    Shape shape = sampleShape(images);
    std::erase(shape, 1);
    return shape;
}

bool movesChannelsLast(const Shape& from, const Shape& to) {
    return from.size() == 3 && from[0] <= 4 && to == Shape{from[1], from[2], from[0]};
}

Arrangement arrangementOf(size_t split, const std::vector<ArrayPtr>& splits) {
    const Shape own = longAxesOf(*splits[split]);
    std::optional<size_t> firstFlat;
    for (size_t model = 0; model < splits.size(); ++model) {
        const Shape other = longAxesOf(*splits[model]);
        if (splits[model]->pictures() || elementCount(other) != elementCount(own))
            continue;
        if (other.size() < 2)
            firstFlat = firstFlat.value_or(model);
        else if (own.size() < 2 || own == other)
            return {model};
        else if (movesChannelsLast(own, other))
            return {model, own[0]};
        else if (movesChannelsLast(other, own))
            return {model, own[0] * own[1]};
    }
    return {firstFlat.value_or(split)};
}

Bytes arranged(const Block& run, const Arrangement& arrangement) {
    if (arrangement.rows == 1)
        return run.data;
    const int64_t item = dtypeSize(run.dtype);
    const int64_t bytes = run.data.size() / run.shape[0];
    const int64_t rows = arrangement.rows;
    const int64_t columns = bytes / item / rows;
    Bytes result = Bytes::allocate(run.data.size());
    const std::vector<CopyAxis> loops{
        {run.shape[0], bytes, bytes}, {columns, item, rows * item}, {rows, columns * item, item}};
    copyStrided(run.data.data(), result.writable().data(), loops, item);
    return result;
}

using Levels = std::array<double, 256>;

double withPrecision(double value, int bits) {
    int exponent = 0;
    const double fraction = std::frexp(value, &exponent);
    return std::ldexp(std::nearbyint(std::ldexp(fraction, bits)), exponent - bits);
}

/// What x / 255 and x * (1 / 255) give for each byte, in float32, float64, float16 and bfloat16.
const std::vector<Levels>& scaledBytes() {
    static const std::vector<Levels> all = [] {
        std::vector<Levels> tables;
        for (const int bits : {24, 53, 11, 8}) {
            Levels divided{};
            Levels multiplied{};
            for (int level = 0; level < 256; ++level) {
                divided[level] = withPrecision(level / 255.0, bits);
                multiplied[level] = withPrecision(level * withPrecision(1 / 255.0, bits), bits);
            }
            tables.insert(tables.end(), {divided, multiplied});
        }
        return tables;
    }();
    return all;
}

/// Gives each sample the narrowest of a few forms that holds its values exactly, and hashes that.
class Hasher {
public:
    Hasher(DType dtype, int64_t count, size_t model) : m_dtype(dtype), m_count(count), m_model(model) {}

    ImageHash exact(const uint8_t* sample) {
        if (m_dtype == DType::UInt8 || m_dtype == DType::Bool)
            return hashOf(sample, 1, DType::UInt8);
        if (dtypeKind(m_dtype) == DTypeKind::Time)
            return hashOf(sample, 8, m_dtype);
        m_values.resize(m_count);
        m_bytes.resize(m_count);
        toDoubles(m_dtype, sample, m_values);
        if (narrows(1, [](uint8_t level) { return level; }))
            return hashOf(m_bytes.data(), 1, DType::UInt8);
        if (isBeyondDoubles(sample)) {
            const bool isNegative = std::ranges::min(m_values) < 0;
            return hashOf(sample, 8, isNegative ? DType::Int64 : DType::UInt64);
        }
        // Adding zero turns -0.0 into 0.0.
        for (double& value : m_values)
            value = std::isnan(value) ? NAN : value + 0.0;
        return hashOf(reinterpret_cast<const uint8_t*>(m_values.data()), 8, DType::Float64);
    }

    // These three are about the sample that was last given to `exact`, and the last two about floats.
    bool isBlank() const { return m_isBlank; }
    bool exceedsOne() const {
        return std::ranges::any_of(m_values, [](double value) { return value > 1; });
    }
    /// The hash of the bytes that give exactly these values when they are divided by 255.
    std::optional<ImageHash> beforeScaling() {
        for (const Levels& levels : scaledBytes()) {
            if (narrows(255, [&](uint8_t level) { return levels[level]; }))
                return hashOf(m_bytes.data(), 1, DType::UInt8);
        }
        return std::nullopt;
    }

private:
    /// Fills `m_bytes` with the values times `factor`, if `valueOf` gives each of them back.
    bool narrows(double factor, const auto& valueOf) {
        uint8_t* out = m_bytes.data();
        for (const double value : m_values) {
            const double level = value * factor + 0.5;
            if (!(level >= 0 && level < 256))
                return false;
            const auto byte = static_cast<uint8_t>(level);
            if (valueOf(byte) != value)
                return false;
            *out++ = byte;
        }
        return true;
    }

    bool isBeyondDoubles(const uint8_t* sample) const {
        const auto rounds = [&]<typename Integer>(Integer stored) {
            return std::ranges::any_of(m_values, [&](const double& value) {
                std::memcpy(&stored, sample + 8 * (&value - m_values.data()), 8);
                return std::abs(value) >= 0x1p53 && static_cast<long double>(stored) != value;
            });
        };
        return m_dtype == DType::Int64 ? rounds(int64_t{}) : m_dtype == DType::UInt64 && rounds(uint64_t{});
    }

    ImageHash hashOf(const uint8_t* values, int64_t item, DType form) {
        m_isBlank = std::memcmp(values, values + item, (m_count - 1) * item) == 0;
        const XXH128_hash_t hash =
            XXH3_128bits_withSeed(values, m_count * item, m_model << 8 | static_cast<uint64_t>(form));
        return {hash.high64, hash.low64};
    }

    DType m_dtype;
    int64_t m_count;
    size_t m_model;
    std::vector<double> m_values;
    std::vector<uint8_t> m_bytes;
    bool m_isBlank = false;
};

struct SplitPrints {
    std::vector<Fingerprint> prints;
    std::vector<SampleRef> blank;
    /// From the hash of a sample to that of the bytes which were scaled to it.
    std::vector<std::pair<ImageHash, ImageHash>> scaled;
    std::vector<BrokenSample> broken;
};

/// Without alpha if that is opaque throughout, and with one channel if the three are the same.
Block withFewestChannels(const Block& pixels) {
    const int64_t channels = pixels.shape[2];
    if (pixels.dtype != DType::UInt8 || channels == 1)
        return pixels;
    const std::span<const uint8_t> values = pixels.values<uint8_t>();
    bool isOpaque = true;
    bool isGrey = true;
    for (size_t at = 0; at < values.size() && isOpaque && (isGrey || channels == 4); at += channels) {
        isOpaque = channels == 3 || values[at + 3] == UINT8_MAX;
        isGrey = isGrey && values[at] == values[at + 1] && values[at] == values[at + 2];
    }
    const int64_t kept = !isOpaque ? channels : isGrey ? 1 : 3;
    if (kept == channels)
        return pixels;
    Block fewer = Block::allocate(DType::UInt8, {pixels.shape[0], pixels.shape[1], kept});
    copyStrided(values.data(), fewer.data.writable().data(),
                {{pixels.shape[0] * pixels.shape[1], channels, kept}, {kept, 1, 1}}, 1);
    return fewer;
}

SplitPrints picturePrintsOf(size_t split, const Array& pictures, Job& job) {
    SplitPrints found;
    std::mutex mutex;
    forEachPictureFile(
        pictures, allSamples(pictures.shape[0]), job, [&](int64_t i, const Result<Bytes>& file) {
            const Result<Block> pixels =
                file ? attempt([&] { return withFewestChannels(decodeUpright(*file, job)); }) : file.error();
            if (!pixels) {
                BrokenSample broken{{split, i}, picturePath(*pictures.pictures(), i, job), pixels.error()};
                const std::scoped_lock lock(mutex);
                found.broken.push_back(std::move(broken));
                return;
            }
            const std::string_view bytes = pixels->data.text();
            const std::string form = formatShape(pixels->shape) + std::string(dtypeName(pixels->dtype));
            const XXH128_hash_t hash =
                XXH3_128bits_withSeed(bytes.data(), bytes.size(), XXH3_64bits(form.data(), form.size()));
            const bool isBlank = bytes.starts_with(bytes.substr(pixels->shape[2] * dtypeSize(pixels->dtype)));
            const std::scoped_lock lock(mutex);
            found.prints.push_back({{hash.high64, hash.low64}, {split, i}});
            if (isBlank)
                found.blank.push_back({split, i});
        });
    return found;
}

SplitPrints printsOf(size_t split, const std::vector<ArrayPtr>& splits, Job& job) {
    const Array& images = *splits[split];
    if (images.pictures())
        return picturePrintsOf(split, images, job);
    const Arrangement arrangement = arrangementOf(split, splits);
    const int64_t values = sampleValues(images);
    // Beside larger values, a 1 is no scaled 255.
    std::atomic<bool> mayBeScaled = splits.size() > 1 && dtypeKind(images.dtype) == DTypeKind::Float;
    SplitPrints found;
    std::mutex mutex;
    forEachSampleRun(images, job, [&](int64_t first, const Block& run) {
        const Bytes samples = arranged(run, arrangement);
        Hasher hasher(images.dtype, values, arrangement.model);
        SplitPrints part;
        for (int64_t i = 0; i < run.shape[0]; ++i) {
            const ImageHash hash = hasher.exact(samples.data() + i * values * dtypeSize(images.dtype));
            part.prints.push_back({hash, {split, first + i}});
            if (hasher.isBlank())
                part.blank.push_back({split, first + i});
            if (const auto bytes = mayBeScaled ? hasher.beforeScaling() : std::nullopt)
                part.scaled.emplace_back(hash, *bytes);
            else if (mayBeScaled && hasher.exceedsOne())
                mayBeScaled = false;
        }
        const std::scoped_lock lock(mutex);
        std::ranges::copy(part.prints, std::back_inserter(found.prints));
        std::ranges::copy(part.blank, std::back_inserter(found.blank));
        std::ranges::copy(part.scaled, std::back_inserter(found.scaled));
    });
    if (!mayBeScaled)
        found.scaled.clear();
    return found;
}

} // namespace

Fingerprints fingerprintsOf(const std::vector<ArrayPtr>& splits, Job& job) {
    int64_t values = 0;
    for (const ArrayPtr& images : splits)
        values = checkedAdd(values, elementCount(images->shape));
    job.expect(values);

    Fingerprints all;
    all.failures.resize(splits.size());
    std::vector<std::pair<ImageHash, ImageHash>> scaled;
    std::mutex mutex;
    const auto take = [&](size_t split) {
        const Result<SplitPrints> found = capture([&] { return printsOf(split, splits, job); });
        job.checkCancelled();
        const std::scoped_lock lock(mutex);
        if (!found) {
            all.failures[split] = found.error();
            return;
        }
        std::ranges::copy(found->prints, std::back_inserter(all.prints));
        std::ranges::copy(found->blank, std::back_inserter(all.blank));
        std::ranges::copy(found->scaled, std::back_inserter(scaled));
        std::ranges::copy(found->broken, std::back_inserter(all.broken));
    };
    // Bytes cost nothing but their reading, which for a compressed stream takes one thread. Other
    // values have to be converted, for which each split needs all the threads.
    const auto areBytes = [](const ArrayPtr& images) {
        return dtypeSize(images->dtype) == 1 && !images->pictures();
    };
    if (std::ranges::all_of(splits, areBytes)) {
        job.forEach(std::ssize(splits), take);
    } else {
        for (size_t split = 0; split < splits.size(); ++split)
            take(split);
    }

    // Every sample with such a hash takes the new one, so that equal values stay together.
    std::ranges::sort(scaled);
    for (Fingerprint& print : all.prints) {
        const auto found = std::ranges::lower_bound(scaled, std::pair(print.hash, ImageHash()));
        if (found != scaled.end() && found->first == print.hash)
            print.hash = found->second;
    }
    std::ranges::sort(all.prints);
    std::ranges::sort(all.blank);
    std::ranges::sort(all.broken, {}, &BrokenSample::sample);
    return all;
}

} // namespace tg
