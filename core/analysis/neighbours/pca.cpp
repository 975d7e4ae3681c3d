#include "core/analysis/neighbours/pca.h"

#include "core/work/job.h"

#include <Eigen/Eigenvalues>

#include <numeric>
#include <random>

namespace tg {
namespace {

constexpr int64_t widestCovariance = 1024;

/// What centres the vectors, and brings them within -1 to 1.
struct Centring {
    std::vector<double> mean;
    double scale = 0;
    std::vector<uint8_t> isUsable;

    /// The usable vectors of a run.
    Matrix apply(const Vectors::Run& run) const {
        const auto marks = std::span(isUsable).subspan(run.first, run.count);
        Matrix centred(std::ranges::count(marks, 1), run.width);
        const double factor = 1 / scale;
        for (int64_t i = 0, row = 0; i < run.count; ++i) {
            if (marks[i] != 0)
                std::ranges::transform(run.at(i), mean, centred.row(row++), [&](double value, double centre) {
                    return static_cast<float>((value - centre) * factor);
                });
        }
        return centred;
    }
};

Centring centringOf(const Vectors& vectors, Job& job) {
    using Values = Eigen::ArrayXd;
    Centring centring{.isUsable = std::vector<uint8_t>(vectors.count())};
    Values sums = Values::Zero(vectors.width());
    Values lows = Values::Constant(vectors.width(), INFINITY);
    Values highs = -lows;
    Turnstile adding;
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        adding.pass(run.number, job, [&] {
            for (int64_t i = 0; i < run.count; ++i) {
                const Eigen::Map<const Values> values(run.at(i).data(), run.width);
                if ((values * 0).sum() != 0) // Only NaN and Inf give no zero.
                    continue;
                centring.isUsable[run.first + i] = 1;
                sums += values;
                lows = lows.min(values);
                highs = highs.max(values);
            }
        });
    });
    const auto usable = static_cast<double>(std::ranges::count(centring.isUsable, 1));
    sums /= std::max(1.0, usable);
    centring.mean.assign(sums.begin(), sums.end());
    centring.scale = usable > 0 ? (highs - lows).maxCoeff() : 0;
    if (!std::isfinite(centring.scale) || !sums.allFinite())
        fail(ErrorKind::OverLimit, "the values of {} are too large to add up", vectors.array().place());
    centring.scale = std::isnormal(centring.scale) ? centring.scale : 1;
    return centring;
}

using Rows = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::MatrixXd widened(const Matrix& matrix) {
    return Eigen::Map<const Rows, 0, Eigen::OuterStride<>>(matrix.row(0), matrix.rows(), matrix.columns(),
                                                           Eigen::OuterStride<>(matrix.stride()))
        .cast<double>();
}

Matrix narrowed(const Eigen::MatrixXd& values) {
    Matrix matrix(values.rows(), values.cols());
    for (int64_t row = 0; row < matrix.rows(); ++row) {
        for (int64_t column = 0; column < matrix.columns(); ++column)
            matrix.row(row)[column] = static_cast<float>(values(row, column));
    }
    return matrix;
}

/// Adds up what `termOf` gives for the centred vectors of each run, in the order of the runs.
Matrix sumOverRuns(const Vectors& vectors, const Centring& centring, int64_t columns, Job& job,
                   const std::function<Matrix(const Matrix&)>& termOf) {
    Matrix total(vectors.width(), columns);
    std::vector<double> sums(total.rows() * total.stride());
    Turnstile adding;
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        const Matrix term = termOf(centring.apply(run));
        adding.pass(run.number, job, [&] {
            std::transform(sums.begin(), sums.end(), term.row(0), sums.begin(), std::plus());
        });
    });
    std::ranges::transform(sums, total.row(0), [](double sum) { return static_cast<float>(sum); });
    return total;
}

Matrix covarianceOf(const Vectors& vectors, const Centring& centring, Job& job) {
    Matrix covariance = sumOverRuns(vectors, centring, vectors.width(), job, [](const Matrix& centred) {
        return multiply(centred, centred, Product::Symmetric);
    });
    for (int64_t row = 0; row < covariance.rows(); ++row) {
        for (int64_t column = 0; column < row; ++column)
            covariance.row(row)[column] = covariance.row(column)[row];
    }
    return covariance;
}

/// Twice over, since once leaves columns that were nearly dependent askew. One that was wholly so becomes
/// zero.
void orthonormalise(Eigen::MatrixXd& columns) {
    for (Eigen::Index column = 0; column < columns.cols(); ++column) {
        const double length = columns.col(column).norm();
        for (Eigen::Index step = 0; step < 2 * column; ++step)
            columns.col(column) -=
                columns.col(step % column).dot(columns.col(column)) * columns.col(step % column);
        const double rest = columns.col(column).norm();
        columns.col(column) *= rest > 1e-12 * length ? 1 / rest : 0;
    }
}

/// Subspace iteration. It ends once the first two axes stand still, as the later ones need only span most of
/// the variance.
Matrix leadingAxes(int64_t width, int64_t components, int mostRounds, Job& job,
                   const std::function<Matrix(const Matrix&)>& timesCovariance) {
    Eigen::MatrixXd basis(width, std::min<int64_t>(width, std::max<int64_t>(components, 22) + 10));
    std::mt19937_64 random(0);
    std::generate_n(basis.data(), basis.size(),
                    [&] { return static_cast<double>(random() >> 11) * 0x1p-52 - 1; });
    Eigen::MatrixXd axes;
    for (int round = 0; round < mostRounds; ++round) {
        job.checkCancelled();
        orthonormalise(basis);
        const Matrix given = narrowed(basis);
        const Matrix image = timesCovariance(given);
        const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
            widened(multiply(given, image, Product::Transposed)));
        const Matrix turn = narrowed(solver.eigenvectors().rowwise().reverse());
        const Eigen::VectorXd variances = solver.eigenvalues().reverse();
        axes = widened(multiply(given, turn));
        basis = widened(multiply(image, turn));
        double residual = 0;
        for (Eigen::Index axis = 0; axis < std::min<Eigen::Index>(2, width); ++axis)
            residual += (basis.col(axis) - variances(axis) * axes.col(axis)).norm();
        if (residual <= 4e-6 * variances(0))
            break;
    }
    Eigen::MatrixXd kept = Eigen::MatrixXd::Zero(width, components);
    for (Eigen::Index axis = 0; axis < std::min(components, width); ++axis) {
        Eigen::Index largest = 0;
        axes.col(axis).cwiseAbs().maxCoeff(&largest);
        kept.col(axis) = axes.col(axis) * (axes(largest, axis) < 0 ? -1 : 1);
    }
    return narrowed(kept);
}

} // namespace

Projection principalComponents(const Vectors& vectors, int64_t components, Job& job) {
    const Centring centring = centringOf(vectors, job);
    Matrix axes;
    if (vectors.width() <= widestCovariance) {
        const Matrix covariance = covarianceOf(vectors, centring, job);
        axes = leadingAxes(vectors.width(), components, 400, job,
                           [&](const Matrix& basis) { return multiply(covariance, basis); });
    } else {
        axes = leadingAxes(vectors.width(), components, 12, job, [&](const Matrix& basis) {
            return sumOverRuns(vectors, centring, basis.columns(), job, [&](const Matrix& centred) {
                return multiply(centred, multiply(centred, basis), Product::Transposed);
            });
        });
    }
    Projection projection{.scale = centring.scale};
    for (int64_t sample = 0; sample < vectors.count(); ++sample) {
        if (centring.isUsable[sample] != 0)
            projection.samples.push_back(sample);
    }
    projection.points = Matrix(std::ssize(projection.samples), components);
    vectors.forEachRun(job, [&](const Vectors::Run& run) {
        const Matrix part = multiply(centring.apply(run), axes);
        const int64_t first =
            std::ranges::lower_bound(projection.samples, run.first) - projection.samples.begin();
        std::copy_n(part.row(0), part.rows() * part.stride(), projection.points.row(first));
    });
    return projection;
}

} // namespace tg
