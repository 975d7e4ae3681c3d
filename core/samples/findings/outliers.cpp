#include "core/samples/findings/outliers.h"

#include "core/analysis/neighbours/matrix.h"
#include "core/work/job.h"

#include <cmath>
#include <numeric>

namespace tg {
namespace {

constexpr int64_t mostReferences = 2048;
constexpr int64_t neighbourRank = 10;
constexpr int64_t fewestJudged = 50;
constexpr int64_t widestCompared = 1024;

uint32_t scrambled(int64_t number) {
    return static_cast<uint32_t>(number) * 2654435761U;
}

/// One from each of some equal stretches, at a place that no period of the data shares.
std::vector<int64_t> referencesAmong(int64_t count) {
    const int64_t stretches = std::min(count, mostReferences);
    std::vector<int64_t> chosen;
    for (int64_t i = 0; i < stretches; ++i) {
        const int64_t begin = count * i / stretches;
        chosen.push_back(begin + (scrambled(i) >> 8) % (count * (i + 1) / stretches - begin));
    }
    return chosen;
}

/// A wide vector is added up into fewer values with random signs, which keeps distances within a few percent.
/// Empty if it is not finite.
std::vector<double> comparedForm(std::span<const double> values) {
    std::vector<double> form(widestCompared);
    if (std::ssize(values) <= widestCompared) {
        form.assign(values.begin(), values.end());
    } else {
        for (int64_t i = 0; i < std::ssize(values); ++i) {
            const uint32_t hash = scrambled(scrambled(i) ^ (scrambled(i) >> 15));
            form[hash >> 22] += (hash >> 21 & 1) != 0 ? values[i] : -values[i];
        }
    }
    return allFinite(form) ? form : std::vector<double>();
}

double quantileOf(std::vector<double>& values, size_t quarters) {
    const auto place = values.begin() + static_cast<int64_t>((values.size() - 1) * quarters / 4);
    std::ranges::nth_element(values, place);
    return *place;
}

[[noreturn]] void failTooFew() {
    fail(ErrorKind::Unsupported, "finding outliers takes at least {} samples that differ", fewestJudged);
}

/// The samples with which all are compared.
class References {
public:
    References(const Vectors& vectors, Job& job) {
        const std::vector<std::vector<double>> forms = read(vectors, job);
        if (std::ssize(forms) < fewestJudged)
            failTooFew();
        findUnits(forms);
        m_rows = Matrix(std::ssize(forms), std::ssize(m_centre));
        for (int64_t i = 0; i < m_rows.rows(); ++i) {
            float* row = m_rows.row(i);
            place(forms[i], row);
            m_squares.push_back(std::inner_product(row, row + m_rows.columns(), row, 0.0F));
            if (i % Matrix::padding == 0)
                m_panels.emplace_back(m_rows.columns(), std::min(Matrix::padding, m_rows.rows() - i));
            for (int64_t axis = 0; axis < m_rows.columns(); ++axis)
                m_panels.back().row(axis)[i % Matrix::padding] = -2 * row[axis];
        }
    }

    /// Of `count` samples of a run, from its `first` on.
    void measure(const Vectors::Run& run, int64_t first, int64_t count, std::span<double> distances) const {
        std::vector<int64_t> usable;
        Matrix points(count, m_rows.columns());
        for (int64_t i = first; i < first + count; ++i) {
            if (const std::vector<double> form = comparedForm(run.at(i)); !form.empty()) {
                place(form, points.row(std::ssize(usable)));
                usable.push_back(run.first + i);
            }
        }
        std::vector<Nearest> nearest(usable.size());
        for (Nearest& each : nearest)
            each.fill({INFINITY, 0});
        for (int64_t base = 0; const Matrix& panel : m_panels) {
            const Matrix products = multiply(points, panel);
            for (int64_t i = 0; i < std::ssize(usable); ++i) {
                for (int64_t other = base; other < base + panel.columns(); ++other) {
                    const float rank = products.row(i)[other - base] + m_squares[other];
                    if (rank < nearest[i].back().first && m_samples[other] != usable[i])
                        insert(nearest[i], {rank, other});
                }
            }
            base += panel.columns();
        }
        for (int64_t i = 0; i < std::ssize(usable); ++i)
            distances[usable[i]] = farthestOf(nearest[i], points.row(i)) * m_unit;
    }

private:
    /// Squared distances that lack the sample's own squared length, each with its reference.
    using Nearest = std::array<std::pair<float, int64_t>, neighbourRank>;

    static void insert(Nearest& nearest, const Nearest::value_type& link) {
        nearest.back() = link;
        std::rotate(std::upper_bound(nearest.begin(), nearest.end() - 1, link), nearest.end() - 1,
                    nearest.end());
    }

    /// The product loses the digits that tell near samples apart, so the few that were found are measured
    /// anew.
    double farthestOf(const Nearest& nearest, const float* point) const {
        float farthest = 0;
        for (const auto& [rank, other] : nearest)
            farthest =
                std::max(farthest, std::transform_reduce(point, point + m_rows.columns(), m_rows.row(other),
                                                         0.0F, std::plus(),
                                                         [](float a, float b) { return (a - b) * (a - b); }));
        return std::sqrt(farthest);
    }

    std::vector<std::vector<double>> read(const Vectors& vectors, Job& job) {
        const std::vector<int64_t> chosen = referencesAmong(vectors.count());
        std::vector<std::vector<double>> forms(chosen.size());
        if (vectors.array().pictures()) {
            job.forEach(std::ssize(chosen),
                        [&](int64_t i) { forms[i] = comparedForm(vectors.read(chosen[i], 1, job).values); });
            job.advance(vectors.count());
        } else {
            vectors.forEachRun(job, [&](const Vectors::Run& run) {
                for (auto each = std::ranges::lower_bound(chosen, run.first);
                     each != chosen.end() && *each < run.first + run.count; ++each)
                    forms[each - chosen.begin()] = comparedForm(run.at(*each - run.first));
            });
        }
        for (size_t i = 0; i < forms.size(); ++i) {
            if (!forms[i].empty())
                m_samples.push_back(chosen[i]);
        }
        std::erase(forms, std::vector<double>());
        return forms;
    }

    /// By medians, so that one huge sample does not cost the others their digits.
    void findUnits(const std::vector<std::vector<double>>& forms) {
        std::vector<double> column(forms.size());
        std::vector<double> reaches(forms.size());
        for (size_t axis = 0; axis < forms[0].size(); ++axis) {
            std::ranges::transform(forms, column.begin(), [&](const auto& form) { return form[axis]; });
            m_centre.push_back(quantileOf(column, 2));
            for (size_t i = 0; i < forms.size(); ++i)
                reaches[i] = std::max(reaches[i], std::abs(forms[i][axis] - m_centre[axis]));
        }
        std::erase_if(reaches, [](double reach) { return !std::isnormal(reach); });
        m_unit = reaches.empty() ? 1 : quantileOf(reaches, 2);
    }

    void place(const std::vector<double>& form, float* row) const {
        constexpr double farthest = 1e16; // The sum of its squares fits a float.
        std::ranges::transform(form, m_centre, row, [factor = 1 / m_unit](double value, double centre) {
            return static_cast<float>(std::min(std::max((value - centre) * factor, -farthest), +farthest));
        });
    }

    std::vector<int64_t> m_samples;
    std::vector<double> m_centre;
    double m_unit = 1;
    Matrix m_rows;
    std::vector<float> m_squares;
    /// The rows as columns, times -2, in pieces that stay in the cache.
    std::vector<Matrix> m_panels;
};

void addOutliers(size_t split, const ArrayPtr& array, Outliers& all, Job& job) {
    const std::vector<double> distances = neighbourDistances(Vectors(array), job);
    // A heap of copies says nothing of how far apart samples usually lie.
    std::vector<double> apart;
    std::ranges::copy_if(distances, std::back_inserter(apart), [](double distance) { return distance > 0; });
    if (std::ssize(apart) < fewestJudged)
        failTooFew();
    ++all.judged;
    const double median = quantileOf(apart, 2);
    const double upper = quantileOf(apart, 3);
    // Chosen on Fashion-MNIST, where 1.5 flags 0.4% of it and 2 misses half of the noise that is planted.
    const double fence = std::max(upper * std::pow(upper / quantileOf(apart, 1), 1.75), 1.5 * median);
    for (int64_t i = 0; i < std::ssize(distances); ++i) {
        if (distances[i] > fence)
            all.found.push_back({{split, i}, distances[i] / median});
    }
    if (const auto unusable = std::ranges::count_if(distances, [](double each) { return std::isnan(each); }))
        all.unchecked.push_back(
            {array->name,
             Error(ErrorKind::Unsupported,
                   fmt::format("the search for outliers left out {} {}", formatCount(unusable, "sample"),
                               array->pictures() ? "as missing or broken"
                                                 : "for NaN, Inf or missing values"))});
}

} // namespace

std::vector<double> neighbourDistances(const Vectors& vectors, Job& job) {
    constexpr int64_t together = 64;
    job.expect(2 * vectors.count());
    const References references(vectors, job);
    std::vector<double> distances(vectors.count(), NAN);
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        for (int64_t first = 0; first < run.count; first += together) {
            job.checkCancelled();
            references.measure(run, first, std::min(together, run.count - first), distances);
        }
    });
    return distances;
}

Outliers findOutliers(const std::vector<ArrayPtr>& splits, Job& job) {
    int64_t samples = 0;
    for (const ArrayPtr& array : splits)
        samples += array && !array->shape.empty() ? array->shape[0] : 0;
    job.expect(2 * samples);
    Outliers all;
    for (size_t split = 0; split < splits.size(); ++split) {
        if (!splits[split])
            continue;
        if (const Result<Done> done = attempt([&] { addOutliers(split, splits[split], all, job); }); !done)
            all.unchecked.push_back({splits[split]->name, done.error()});
    }
    std::ranges::stable_sort(all.found, std::greater(), &Outlier::score);
    return all;
}

} // namespace tg
