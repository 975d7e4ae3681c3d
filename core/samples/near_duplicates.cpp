#include "core/samples/near_duplicates.h"

#include "core/analysis/neighbours/nearest.h"
#include "core/array/convert.h"
#include "core/engine/pictures.h"
#include "core/io/pictures/encoded_picture.h"
#include "core/samples/samples.h"
#include "core/work/job.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

namespace tg {
namespace {

/// Along each side. Compression, noise and resizing hardly touch so coarse a pattern.
constexpr int64_t frequencies = 6;
constexpr int64_t patternValues = frequencies * frequencies - 1;

/// What stays of a picture when it is altered.
struct Likeness {
    /// The lowest cosines of its grey but for the mean, scaled to a length of 1.
    std::array<float, patternValues> pattern{};
    /// The length before that. It is 0 if there is no pattern.
    float contrast = 0;
    /// The mean red and blue, less the green, as shares of the three together.
    std::array<float, 2> tint{};
};

/// The cosines that only likely copies are compared in, along each side.
constexpr int64_t fineFrequencies = 10;

/// The lowest cosines of a picture's grey, row by row, and the sums of its red, green and blue.
struct Spectrum {
    std::vector<double> cosines;
    std::array<double, 3> colour{};
    ImageLayout layout;
    DType dtype = DType::UInt8;
};

/// For each position along a side, each cosine's share.
std::vector<double> cosinesAlong(int64_t length, int64_t count) {
    std::vector<double> cosines(length * count);
    for (int64_t at = 0; at < std::ssize(cosines); ++at) {
        const auto [position, frequency] = std::div(at, count);
        const double turns =
            static_cast<double>(frequency * (2 * position + 1)) / static_cast<double>(4 * length);
        cosines[at] = (frequency == 0 ? std::numbers::sqrt2 / 2 : std::cos(2 * std::numbers::pi * turns)) /
                      static_cast<double>(length);
    }
    return cosines;
}

template <int64_t Count> class CosineTransform {
public:
    explicit CosineTransform(const ImageLayout& layout)
        : m_layout(layout), m_down(cosinesAlong(layout.height, Count)),
          m_across(cosinesAlong(layout.width, Count)), m_values(layout.values()) {}

    Spectrum of(DType dtype, const uint8_t* stored) {
        toDoubles(dtype, stored, m_values);
        const int64_t step = m_layout.channels >= 3 ? m_layout.channelStride : 0;
        std::array<double, Count * Count> sums{};
        std::array<double, 3> colour{};
        for (int64_t row = 0; row < m_layout.height; ++row) {
            std::array<double, Count> ofRow{};
            for (int64_t column = 0; column < m_layout.width; ++column) {
                const double* pixel = &m_values[m_layout.position(row, column)];
                const double grey = 0.299 * pixel[0] + 0.587 * pixel[step] + 0.114 * pixel[2 * step];
                colour = {colour[0] + pixel[0], colour[1] + pixel[step], colour[2] + pixel[2 * step]};
                for (int64_t k = 0; k < Count; ++k)
                    ofRow[k] += grey * m_across[column * Count + k];
            }
            for (int64_t k = 0; k < std::ssize(sums); ++k)
                sums[k] += ofRow[k % Count] * m_down[row * Count + k / Count];
        }
        return {{sums.begin(), sums.end()}, colour, m_layout, dtype};
    }

private:
    ImageLayout m_layout;
    std::vector<double> m_down;
    std::vector<double> m_across;
    std::vector<double> m_values;
};

/// Of all the images, or only of `chosen`, on several threads at once. A broken picture is passed over.
template <int64_t Count>
void forEachSpectrum(const ArrayPtr& images, const SampleList* chosen, Job& job,
                     const std::function<void(int64_t, const Spectrum&)>& visit) {
    if (images->pictures()) {
        const auto decode = [&](int64_t i, const Result<Bytes>& file) {
            const auto pixels = file ? attempt([&] {
                return decodeUpright(*file, job, PictureSize{64, 64});
            })
                                     : file.error();
            if (!pixels)
                return;
            const Shape& shape = pixels->shape;
            CosineTransform<Count> transform(
                {shape[0], shape[1], shape[2], shape[1] * shape[2], shape[2], 1});
            visit(i, transform.of(pixels->dtype, pixels->data.data()));
        };
        return forEachPictureFile(*images, chosen ? *chosen : allSamples(images->shape[0]), job, decode);
    }
    const std::optional<ImageLayout> layout = imageLayoutOf(*images);
    if (!layout)
        fail(ErrorKind::Usage, "near duplicates are sought among pictures, and the samples of {} are none",
             images->place());
    const ArrayPtr read = chosen ? gatheredSamples(images, *chosen, job.runtime()) : images;
    forEachSampleRun(*read, job, [&](int64_t first, const Block& run) {
        CosineTransform<Count> transform(*layout);
        for (int64_t i = 0; i < run.shape[0]; ++i)
            visit(first + i,
                  transform.of(run.dtype, run.data.data() + i * layout->values() * dtypeSize(run.dtype)));
    });
}

Likeness likenessOf(const Spectrum& spectrum) {
    const auto& [sums, colour, layout, dtype] = spectrum;
    const double length = std::sqrt(std::inner_product(sums.begin() + 1, sums.end(), sums.begin() + 1, 0.0));
    if (!std::isnormal(static_cast<float>(length)) || length < 1e-6 * std::abs(sums[0]))
        return {};
    const double all = std::abs(colour[0]) + std::abs(colour[1]) + std::abs(colour[2]) +
                       length * static_cast<double>(layout.height * layout.width);
    Likeness likeness{.contrast = static_cast<float>(dtype == DType::UInt16 ? length / 257 : length),
                      .tint = {static_cast<float>((colour[0] - colour[1]) / all),
                               static_cast<float>((colour[2] - colour[1]) / all)}};
    std::transform(sums.begin() + 1, sums.end(), likeness.pattern.begin(),
                   [&](double sum) { return static_cast<float>(sum / length); });
    return likeness;
}

struct Detail {
    std::array<float, fineFrequencies * fineFrequencies> cosines{};
    /// Along each side, as a small picture has fewer.
    int64_t meaningful = 0;
};

/// The share of `copy` that no dimming and blurring of `original` accounts for.
double unexplained(const Detail& original, const Detail& copy) {
    const int64_t side = std::min(original.meaningful, copy.meaningful);
    // Least squares for copy = (gain + blur * frequency²) * original.
    std::array<double, 3> normal{};
    std::array<double, 2> along{};
    double total = 0;
    for (int64_t k = 1; k < side * side; ++k) {
        const auto [down, across] = std::div(k, side);
        const double sharp = original.cosines[down * fineFrequencies + across];
        const double fine = sharp * static_cast<double>(down * down + across * across);
        const double target = copy.cosines[down * fineFrequencies + across];
        normal = {normal[0] + sharp * sharp, normal[1] + sharp * fine, normal[2] + fine * fine};
        along = {along[0] + sharp * target, along[1] + fine * target};
        total += target * target;
    }
    // What the second term adds to the first. With a single frequency, that is nothing.
    const double spread = normal[2] - normal[1] * normal[1] / normal[0];
    const double rest = along[1] - along[0] * normal[1] / normal[0];
    const double explained =
        along[0] * along[0] / normal[0] + (spread > 1e-9 * normal[2] ? rest * rest / spread : 0);
    return total > 0 ? std::sqrt(std::max(0.0, 1 - explained / total)) : 0;
}

/// Garments of one cut share their coarse pattern, and differ in their folds and seams.
void dropUnlikeInDetail(std::vector<std::pair<int64_t, int64_t>>& pairs,
                        const std::vector<SampleRef>& samples, const Dataset& dataset, Job& job) {
    std::map<int64_t, Detail> details;
    for (const auto& [one, other] : pairs)
        details.insert({{one, {}}, {other, {}}});
    for (size_t split = 0; split < dataset.splits.size(); ++split) {
        SampleList indices;
        std::vector<Detail*> places;
        for (auto& [point, detail] : details) {
            if (samples[point].split != split)
                continue;
            indices.push_back(samples[point].index);
            places.push_back(&detail);
        }
        const auto keep = [&](int64_t i, const Spectrum& spectrum) {
            std::ranges::copy(spectrum.cosines, places[i]->cosines.begin());
            places[i]->meaningful =
                std::min({fineFrequencies, spectrum.layout.height, spectrum.layout.width});
        };
        if (!indices.empty())
            forEachSpectrum<fineFrequencies>(dataset.splits[split].images, &indices, job, keep);
    }
    std::erase_if(pairs, [&](const auto& pair) {
        const Detail& one = details.at(pair.first);
        const Detail& other = details.at(pair.second);
        return std::min(unexplained(one, other), unexplained(other, one)) > 0.07;
    });
}

/// Many different trousers are nearer to each other than some copies are, so a pair must also stand out from
/// what lies around both. The figures were chosen on Fashion-MNIST: see tests/bench/bench_look_alikes.py.
bool areCopies(float distance, float toOthers, const Likeness& a, const Likeness& b, bool shareScale) {
    const bool isNear = distance < 0.03F || (distance < 0.15F && distance < 0.42F * toOthers);
    const auto [weaker, stronger] = std::minmax(a.contrast, b.contrast);
    return isNear && (!shareScale || weaker > 0.55F * stronger) &&
           std::hypot(a.tint[0] - b.tint[0], a.tint[1] - b.tint[1]) < 0.06F;
}

/// Joins numbers into sets, each known by its least.
class DisjointSets {
public:
    explicit DisjointSets(int64_t count) : m_parents(allSamples(count)) {}

    int64_t leaderOf(int64_t member) {
        while (m_parents[member] != member)
            member = m_parents[member] = m_parents[m_parents[member]];
        return member;
    }
    void join(int64_t a, int64_t b) {
        const auto [least, other] = std::minmax({leaderOf(a), leaderOf(b)});
        m_parents[other] = least;
    }

private:
    std::vector<int64_t> m_parents;
};

} // namespace

std::vector<std::vector<SampleRef>>
nearDuplicates(const Dataset& dataset, const std::vector<std::vector<SampleRef>>& identical, Job& job) {
    std::map<SampleRef, const std::vector<SampleRef>*> copiesOf;
    for (const std::vector<SampleRef>& group : identical) {
        for (const SampleRef& sample : group)
            copiesOf[sample] = &group;
    }
    std::vector<SampleRef> samples;
    std::vector<Likeness> likenesses;
    for (size_t split = 0; split < dataset.splits.size(); ++split) {
        std::vector<Likeness> own(dataset.splits[split].count());
        forEachSpectrum<frequencies>(
            dataset.splits[split].images, nullptr, job,
            [&](int64_t i, const Spectrum& spectrum) { own[i] = likenessOf(spectrum); });
        for (SampleRef sample{split, 0}; const Likeness& each : own) {
            if (each.contrast > 0 && (!copiesOf.contains(sample) || copiesOf[sample]->front() == sample)) {
                samples.push_back(sample);
                likenesses.push_back(each);
            }
            ++sample.index;
        }
    }
    Matrix points(std::ssize(samples), patternValues);
    for (int64_t i = 0; i < points.rows(); ++i)
        std::ranges::copy(likenesses[i].pattern, points.row(i));
    const NearestPoints nearest = nearestPoints(points, 8, job);
    const auto dtypeOf = [&](int64_t i) { return dataset.splits[samples[i].split].images->dtype; };
    std::vector<std::pair<int64_t, int64_t>> pairs;
    for (int64_t i = 0; i < points.rows(); ++i) {
        for (const auto& [distance, other] : nearest.of(i)) {
            const float toOthers = std::min(nearest.of(i).back().distance, nearest.of(other).back().distance);
            if (areCopies(distance, toOthers, likenesses[i], likenesses[other], dtypeOf(i) == dtypeOf(other)))
                pairs.emplace_back(i, other);
        }
    }
    dropUnlikeInDetail(pairs, samples, dataset, job);
    DisjointSets sets(points.rows());
    for (const auto& [one, other] : pairs)
        sets.join(one, other);
    std::map<int64_t, std::set<SampleRef>> byLeader;
    for (int64_t i = 0; i < points.rows(); ++i) {
        if (const int64_t leader = sets.leaderOf(i); leader != i)
            byLeader[leader].insert({samples[leader], samples[i]});
    }
    std::vector<std::vector<SampleRef>> groups;
    for (const auto& [leader, members] : byLeader) {
        std::set<SampleRef> all = members;
        for (const SampleRef& sample : members) {
            if (copiesOf.contains(sample))
                all.insert(copiesOf[sample]->begin(), copiesOf[sample]->end());
        }
        groups.emplace_back(all.begin(), all.end());
    }
    return groups;
}

} // namespace tg
