#include "core/formats/pickle/values/numbers.h"

#include "core/array/convert.h"
#include "core/engine/slicer.h"
#include "core/text/text.h"

#include <algorithm>
#include <cmath>

namespace tg::pickle {
namespace {

using Kind = Value::Kind;

constexpr int64_t longestAttribute = 16;
constexpr int deepest = 8;
/// A list may hold one row any number of times, and so may a list of such lists.
constexpr int64_t mostRepeats = 1'000'000;

bool isReal(DType dtype) {
    return dtypeKind(dtype) == DTypeKind::Float;
}

} // namespace

bool Numbers::Number::fitsDouble() const {
    return isReal(dtype) || std::abs(real) < 0x1p53;
}

DType Numbers::commonType(DType a, DType b) {
    return a == b ? a : isReal(a) || isReal(b) ? DType::Float64 : DType::Int64;
}

Block Numbers::blockOf(std::span<const Number> numbers, DType dtype, const Shape& shape) {
    Block block = Block::allocate(dtype, shape);
    for (size_t i = 0; i < numbers.size(); ++i) {
        if (dtype == DType::Float64)
            block.writable<double>()[i] = numbers[i].real;
        else if (dtype == DType::Float32)
            block.writable<float>()[i] = static_cast<float>(numbers[i].real);
        else if (dtype == DType::Int64)
            block.writable<int64_t>()[i] = numbers[i].integer;
        else
            block.writable<uint8_t>()[i] = numbers[i].integer != 0 ? 1 : 0;
    }
    return block;
}

std::optional<Numbers::Number> Numbers::numberOf(const Value& value) {
    if (value.is(Kind::Float))
        return Number{DType::Float64, 0, value.asReal("value")};
    if (value.is(Kind::Bool) || value.is(Kind::Integer))
        return Number{value.is(Kind::Bool) ? DType::Bool : DType::Int64, value.number,
                      static_cast<double>(value.number)};
    if (!isNumpyScalar(value))
        return std::nullopt;
    const auto [known, isNew] = m_scalars.try_emplace(&value);
    if (!isNew)
        return known->second;
    const Array scalar = m_numpy.arrayOf(value);
    const DTypeKind kind = dtypeKind(scalar.dtype);
    if (scalar.problem() || kind == DTypeKind::Complex || kind == DTypeKind::Time ||
        kind == DTypeKind::String)
        return std::nullopt;
    const Block block = readBox(scalar, {}, m_job);
    Number number{kind == DTypeKind::Bool ? DType::Bool : DType::Int64, 0, 0};
    toDoubles(block.dtype, block.data.data(), {&number.real, 1});
    if (kind == DTypeKind::Float)
        number.dtype = block.dtype == DType::Float64 ? DType::Float64 : DType::Float32;
    else if (dtypeSize(block.dtype) < 8)
        number.integer = static_cast<int64_t>(number.real);
    else if (number.integer = block.values<int64_t>()[0]; number.integer < 0 && kind == DTypeKind::Unsigned)
        return std::nullopt;
    return known->second = number;
}

std::optional<Numbers::Form> Numbers::formOf(const Value& value, int depth) {
    if (const std::optional<Number> number = numberOf(value))
        return Form{number->dtype, 1, std::isfinite(number->real), number->fitsDouble()};
    if (!value.isSequence() || value.items.empty() || depth > deepest)
        return std::nullopt;
    // None until proven, which also ends a cycle.
    const auto [known, isNew] = m_forms.try_emplace(&value);
    std::optional<Form>& form = known->second;
    return isNew ? form = formOfItems(value, depth) : form;
}

std::optional<Numbers::Form> Numbers::formOfItems(const Value& list, int depth) {
    std::optional<Form> all = formOf(list.at(0), depth + 1);
    if (!all || std::ssize(all->shape) > deepest || all->count > INT32_MAX)
        return std::nullopt;
    for (const Value* item : list.items) {
        const std::optional<Form> form = formOf(*item, depth + 1);
        if (!form || form->shape != all->shape)
            return std::nullopt;
        all->dtype = commonType(all->dtype, form->dtype);
        all->isFinite &= form->isFinite;
        all->fitsDouble &= form->fitsDouble;
    }
    all->count *= std::ssize(list.items);
    all->shape.insert(all->shape.begin(), std::ssize(list.items));
    return all->fitsDouble || !isReal(all->dtype) ? all : std::nullopt;
}

bool Numbers::isArray(const Value& value) {
    if (const std::optional<Form> form = formOf(value, 0))
        return form->count > longestAttribute || !form->isFinite;
    if (!isNumpyScalar(value))
        return false;
    const Array scalar = m_numpy.arrayOf(value);
    if (scalar.problem() || dtypeKind(scalar.dtype) != DTypeKind::Complex)
        return scalar.problem() != nullptr;
    const Block block = readBox(scalar, {}, m_job);
    const auto isFinite = [](double part) { return std::isfinite(part); };
    return block.dtype == DType::Complex64 ? !std::ranges::all_of(block.values<float>(), isFinite)
                                           : !std::ranges::all_of(block.values<double>(), isFinite);
}

void Numbers::gather(const Value& value, bool isRepeat, std::vector<Number>& numbers) {
    if (isRepeat && ++m_repeats > mostRepeats)
        fail(ErrorKind::OverLimit, "shared lists repeat more than the limit of {} numbers",
             formatCount(mostRepeats));
    if (const std::optional<Number> number = numberOf(value))
        return numbers.push_back(*number);
    const bool isKnown = !m_gathered.insert(&value).second;
    for (const Value* item : value.items)
        gather(*item, isKnown, numbers);
}

Array Numbers::describe(const Value& value) {
    if (isNumpyScalar(value))
        return m_numpy.arrayOf(value);
    const Form form = formOf(value, 0).value_or(Form{DType::Float64});
    Array array{.dtype = form.dtype, .shape = form.shape};
    array.header = {{"class", value.is(Kind::Tuple) ? "tuple" : value.is(Kind::List) ? "list" : "float"}};
    std::vector<Number> numbers;
    if (const auto outcome = attempt([&] { gather(value, false, numbers); }); !outcome) {
        array.layout = Unreadable{outcome.error(), ""};
        return array;
    }
    array.layout = inMemory(blockOf(numbers, form.dtype, form.shape)).layout;
    return array;
}

Array Numbers::arrayOf(const Value& value) {
    if (const auto known = m_arrays.find(&value); known != m_arrays.end())
        return known->second;
    return m_arrays[&value] = describe(value);
}

} // namespace tg::pickle
