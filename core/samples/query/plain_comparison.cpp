#include "core/samples/query/plain_comparison.h"

#include "core/array/convert.h"

namespace tg::query {
namespace {

bool isPlain(const PlainOperand& operand) {
    if (const Values* constant = operand.constant)
        return constant->type == Values::Type::Real ||
               (constant->isNumeric() &&
                constant->integers[0] == static_cast<int64_t>(constant->integers[0]));
    return dtypeKind(operand.column->dtype) <= DTypeKind::Float && operand.column->dtype != DType::UInt64;
}

bool isReal(const PlainOperand& operand) {
    return operand.constant ? operand.constant->type == Values::Type::Real
                            : dtypeKind(operand.column->dtype) == DTypeKind::Float;
}

/// Some rows of an operand as int64 or double.
template <typename T> class Lane {
public:
    Lane(const PlainOperand& own, const PlainOperand& other, int64_t firstRow, size_t count) {
        if (own.column && own.column->dtype == (std::is_integral_v<T> ? DType::Int64 : DType::Float64)) {
            values = own.column->values<T>().data() + firstRow;
            return;
        }
        if (own.constant) {
            T value = isReal(own) ? static_cast<T>(own.constant->reals[0])
                                  : static_cast<T>(own.constant->integers[0]);
            if (other.column && isReal(other) && dtypeSize(other.column->dtype) <= 4)
                value = static_cast<T>(static_cast<float>(value));
            m_converted.assign(count, value);
        } else if constexpr (std::is_integral_v<T>) {
            visitNumeric(own.column->dtype, [&]<typename Stored>(Stored) {
                if constexpr (std::is_integral_v<Stored>) {
                    const std::span<const Stored> stored =
                        own.column->values<Stored>().subspan(firstRow, count);
                    m_converted.assign(stored.begin(), stored.end());
                }
            });
        } else {
            const DType dtype = own.column->dtype;
            m_converted.resize(count);
            toDoubles(dtype, own.column->data.data() + firstRow * dtypeSize(dtype), m_converted);
        }
        values = m_converted.data();
    }
    Lane(const Lane&) = delete;
    Lane& operator=(const Lane&) = delete;

    const T* values = nullptr;

private:
    std::vector<T> m_converted;
};

template <typename T>
void compareLanes(std::string_view sign, const PlainOperand& a, const PlainOperand& b, int64_t firstRow,
                  std::span<uint8_t> marks) {
    const Lane<T> first(a, b, firstRow, marks.size());
    const Lane<T> second(b, a, firstRow, marks.size());
    const auto mark = [marks](const T* left, const T* right, auto holds) {
        uint8_t* const out = marks.data();
        const size_t count = marks.size();
#pragma GCC unroll 8
        for (size_t i = 0; i < count; ++i)
            out[i] = holds(left[i], right[i]);
    };
    const T* left = sign.starts_with('>') ? second.values : first.values;
    const T* right = sign.starts_with('>') ? first.values : second.values;
    if (sign == "==")
        mark(left, right, std::equal_to());
    else if (sign == "!=")
        mark(left, right, std::not_equal_to());
    else if (sign.ends_with('='))
        mark(left, right, std::less_equal());
    else
        mark(left, right, std::less());
}

} // namespace

bool comparePlainly(std::string_view sign, const PlainOperand& a, const PlainOperand& b, int64_t firstRow,
                    std::span<uint8_t> marks) {
    if (!isPlain(a) || !isPlain(b))
        return false;
    if (isReal(a) || isReal(b))
        compareLanes<double>(sign, a, b, firstRow, marks);
    else
        compareLanes<int64_t>(sign, a, b, firstRow, marks);
    const uint8_t ofMissing = sign == "!=" ? 1 : 0;
    for (const Block* column : {a.column, b.column}) {
        if (!column || column->validity.size() == 0)
            continue;
        for (const uint8_t* present = column->validity.data() + firstRow; uint8_t & mark : marks)
            mark = *present++ != 0 ? mark : ofMissing;
    }
    return true;
}

void combineMarks(bool needsBoth, std::span<uint8_t> marks, std::span<const uint8_t> others) {
    size_t i = 0;
    for (uint64_t eight = 0, more = 0; i + sizeof eight <= marks.size(); i += sizeof eight) {
        std::memcpy(&eight, &marks[i], sizeof eight);
        std::memcpy(&more, &others[i], sizeof more);
        eight = needsBoth ? eight & more : eight | more;
        std::memcpy(&marks[i], &eight, sizeof eight);
    }
    for (; i < marks.size(); ++i)
        marks[i] = needsBoth ? marks[i] & others[i] : marks[i] | others[i];
}

} // namespace tg::query
