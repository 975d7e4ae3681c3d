#pragma once

#include "core/array/shape.h"

#include <span>

namespace tg {

/// Floats in rows that are padded with zeros to a whole number of vectors, as `multiply` wants them.
class Matrix {
public:
    static constexpr int64_t padding = 32;

    Matrix() = default;
    /// Of zeros.
    Matrix(int64_t rows, int64_t columns)
        : m_rows(rows), m_columns(columns), m_stride(divideUp(columns, padding) * padding),
          m_values(checkedMultiply(rows, m_stride)) {}

    int64_t rows() const { return m_rows; }
    int64_t columns() const { return m_columns; }
    int64_t stride() const { return m_stride; }
    float* row(int64_t index) { return m_values.data() + index * m_stride; }
    const float* row(int64_t index) const { return m_values.data() + index * m_stride; }

private:
    int64_t m_rows = 0;
    int64_t m_columns = 0;
    int64_t m_stride = 0;
    std::vector<float> m_values;
};

enum class Product {
    Plain,      ///< a b
    Transposed, ///< aᵀ b
    Symmetric,  ///< aᵀ b, of which only the diagonal and what lies above it are sure to be filled.
};

/// Vectorised. Each value is summed in one order, so the result does not depend on what else is multiplied.
Matrix multiply(const Matrix& a, const Matrix& b, Product product = Product::Plain);

} // namespace tg
