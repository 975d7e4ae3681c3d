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

/// For each position along a side, each cosine's share.
std::vector<double> cosinesAlong(int64_t length) {
    std::vector<double> cosines(length * frequencies);
    for (int64_t at = 0; at < std::ssize(cosines); ++at) {
        const auto [position, frequency] = std::div(at, frequencies);
        const double turns =
            static_cast<double>(frequency * (2 * position + 1)) / static_cast<double>(4 * length);
        cosines[at] = (frequency == 0 ? std::numbers::sqrt2 / 2 : std::cos(2 * std::numbers::pi * turns)) /
                      static_cast<double>(length);
    }
    return cosines;
}

class Describer {
public:
    explicit Describer(const ImageLayout& layout)
        : m_layout(layout), m_down(cosinesAlong(layout.height)), m_across(cosinesAlong(layout.width)),
          m_values(layout.values()) {}

    Likeness of(DType dtype, const uint8_t* stored) {
        toDoubles(dtype, stored, m_values);
        const int64_t step = m_layout.channels >= 3 ? m_layout.channelStride : 0;
        std::array<double, frequencies * frequencies> sums{};
        std::array<double, 3> colour{};
        for (int64_t row = 0; row < m_layout.height; ++row) {
            std::array<double, frequencies> ofRow{};
            for (int64_t column = 0; column < m_layout.width; ++column) {
                const double* pixel = &m_values[m_layout.position(row, column)];
                const double grey = 0.299 * pixel[0] + 0.587 * pixel[step] + 0.114 * pixel[2 * step];
                colour = {colour[0] + pixel[0], colour[1] + pixel[step], colour[2] + pixel[2 * step]};
                for (int64_t k = 0; k < frequencies; ++k)
                    ofRow[k] += grey * m_across[column * frequencies + k];
            }
            for (int64_t k = 0; k < std::ssize(sums); ++k)
                sums[k] += ofRow[k % frequencies] * m_down[row * frequencies + k / frequencies];
        }
        const double length =
            std::sqrt(std::inner_product(sums.begin() + 1, sums.end(), sums.begin() + 1, 0.0));
        if (!std::isnormal(static_cast<float>(length)) || length < 1e-6 * std::abs(sums[0]))
            return {};
        const double all = std::abs(colour[0]) + std::abs(colour[1]) + std::abs(colour[2]) +
                           length * static_cast<double>(m_layout.height * m_layout.width);
        Likeness likeness{.contrast = static_cast<float>(dtype == DType::UInt16 ? length / 257 : length),
                          .tint = {static_cast<float>((colour[0] - colour[1]) / all),
                                   static_cast<float>((colour[2] - colour[1]) / all)}};
        std::transform(sums.begin() + 1, sums.end(), likeness.pattern.begin(),
                       [&](double sum) { return static_cast<float>(sum / length); });
        return likeness;
    }

private:
    ImageLayout m_layout;
    std::vector<double> m_down;
    std::vector<double> m_across;
    std::vector<double> m_values;
};

std::vector<Likeness> likenessesOf(const Split& split, Job& job) {
    const Array& images = *split.images;
    std::vector<Likeness> all(split.count());
    if (images.pictures()) {
        forEachPictureFile(images, allSamples(split.count()), job, [&](int64_t i, const Result<Bytes>& file) {
            const auto pixels = file ? attempt([&] {
                return decodeUpright(*file, job, PictureSize{64, 64});
            })
                                     : file.error();
            if (!pixels)
                return;
            const Shape& shape = pixels->shape;
            all[i] = Describer({shape[0], shape[1], shape[2], shape[1] * shape[2], shape[2], 1})
                         .of(pixels->dtype, pixels->data.data());
        });
        return all;
    }
    const std::optional<ImageLayout> layout = imageLayoutOf(images);
    if (!layout)
        fail(ErrorKind::Usage, "near duplicates are sought among pictures, and the samples of {} are none",
             images.place());
    forEachSampleRun(images, job, [&](int64_t first, const Block& run) {
        Describer describer(*layout);
        for (int64_t i = 0; i < run.shape[0]; ++i)
            all[first + i] =
                describer.of(run.dtype, run.data.data() + i * layout->values() * dtypeSize(run.dtype));
    });
    return all;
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
        for (SampleRef sample{split, 0}; const Likeness& each : likenessesOf(dataset.splits[split], job)) {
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
    DisjointSets sets(points.rows());
    for (int64_t i = 0; i < points.rows(); ++i) {
        for (const auto& [distance, other] : nearest.of(i)) {
            const float toOthers = std::min(nearest.of(i).back().distance, nearest.of(other).back().distance);
            if (areCopies(distance, toOthers, likenesses[i], likenesses[other], dtypeOf(i) == dtypeOf(other)))
                sets.join(i, other);
        }
    }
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
