#include "core/analysis/neighbours/matrix.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/analysis/neighbours/matrix_kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tg::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// Four rows by two vectors at a time, which keeps the sums in registers.
void multiplyKernel(const Matrix& a, const Matrix& b, Product product, Matrix& out) {
    const hn::CappedTag<float, Matrix::padding / 2> floats;
    const auto lanes = static_cast<int64_t>(hn::Lanes(floats));
    const int64_t across = product == Product::Plain ? a.stride() : 1;
    const int64_t along = product == Product::Plain ? 1 : a.stride();
    for (int64_t column = 0; column < out.columns(); column += 2 * lanes) {
        const int64_t end =
            product == Product::Symmetric ? std::min(out.rows(), column + 2 * lanes) : out.rows();
        for (int64_t first = 0; first < end; first += 4) {
            // The last row stands in for those beyond it.
            std::array<int64_t, 4> rows{};
            for (int64_t i = 0; i < 4; ++i)
                rows[i] = std::min(first + i, end - 1);
            auto left0 = hn::Zero(floats);
            auto left1 = left0, left2 = left0, left3 = left0; // NOLINT(readability-isolate-declaration)
            auto right0 = left0, right1 = left0, right2 = left0,
                 right3 = left0; // NOLINT(readability-isolate-declaration)
            const float* factors = a.row(0);
            const float* values = b.row(0) + column;
            for (int64_t step = 0; step < b.rows(); ++step, factors += along, values += b.stride()) {
                const auto left = hn::LoadU(floats, values);
                const auto right = hn::LoadU(floats, values + lanes);
                const auto add = [&](int64_t row, auto& leftSum, auto& rightSum) HWY_ATTR {
                    const auto factor = hn::Set(floats, factors[row * across]);
                    leftSum = hn::MulAdd(factor, left, leftSum);
                    rightSum = hn::MulAdd(factor, right, rightSum);
                };
                add(rows[0], left0, right0);
                add(rows[1], left1, right1);
                add(rows[2], left2, right2);
                add(rows[3], left3, right3);
            }
            const auto store = [&](int64_t row, const auto& leftSum, const auto& rightSum) HWY_ATTR {
                hn::StoreU(leftSum, floats, out.row(row) + column);
                hn::StoreU(rightSum, floats, out.row(row) + column + lanes);
            };
            store(rows[0], left0, right0);
            store(rows[1], left1, right1);
            store(rows[2], left2, right2);
            store(rows[3], left3, right3);
        }
    }
}

} // namespace tg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tg {

HWY_EXPORT(multiplyKernel);

Matrix multiply(const Matrix& a, const Matrix& b, Product product) {
    Matrix out(product == Product::Plain ? a.rows() : a.columns(), b.columns());
    if (b.rows() > 0)
        HWY_DYNAMIC_DISPATCH(multiplyKernel)(a, b, product, out);
    return out;
}

} // namespace tg
#endif
