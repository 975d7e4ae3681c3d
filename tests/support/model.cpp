#include "tests/support/model.h"

#include "core/text/text.h"

#include <QCryptographicHash>
#include <fmt/format.h>

#include <array>

namespace tg::test {
namespace {

struct Term {
    std::string text;
    Range range;
    bool isIndex = false;
};

/// Picks the indices first and spells them afterwards, so that it shares no logic with the parser.
Term randomTerm(int64_t length, Random& random) {
    if (length == 0 || random.oneIn(30))
        return {random.oneIn(2) ? "3:1" : "1:1:-2", {}};
    const auto spell = [&](int64_t index) {
        return std::to_string(random.oneIn(2) ? index : index - length);
    };
    const int64_t start = random.below(length);
    if (random.oneIn(5))
        return {spell(start), Range::only(start), true};

    const std::array<int64_t, 10> steps{1, 1, 1, 2, 3, 7, -1, -1, -2, -1 - length / 3};
    const int64_t step = steps[random.below(std::ssize(steps))];
    const bool fromEdge = random.oneIn(2);
    Range range{fromEdge ? (step > 0 ? 0 : length - 1) : start, step, 0};
    const int64_t most = (step > 0 ? length - 1 - range.start : range.start) / std::abs(step) + 1;
    range.count = random.oneIn(2) ? most : random.between(1, most);

    const auto beyond = [&](bool isHigh) {
        return random.oneIn(3) ? std::to_string(isHigh ? length + 2 : -length - 2) : "";
    };
    const std::string stop = range.count == most ? beyond(step > 0) : spell(range.at(range.count));
    return {fmt::format("{}:{}{}", fromEdge ? beyond(step < 0) : spell(start), stop,
                        step == 1 ? "" : fmt::format(":{}", step)),
            range};
}

} // namespace

Block randomBlock(DType dtype, const Shape& shape, Random& random) {
    if (dtype == DType::String) {
        std::vector<std::string> words(elementCount(shape));
        for (std::string& word : words)
            word = std::to_string(random.bits()).substr(0, random.below(7));
        return Block::ofStrings(shape, std::vector<std::string_view>(words.begin(), words.end()));
    }
    Block block = Block::allocate(dtype, shape);
    uint64_t bits = 0;
    for (int used = 0; uint8_t & byte : block.data.writable()) {
        bits = used++ % 8 == 0 ? random.bits() : bits >> 8;
        byte = static_cast<uint8_t>(dtype == DType::Bool ? bits & 1 : bits);
    }
    return block;
}

std::string_view itemAt(const Block& block, int64_t position) {
    const int64_t size = dtypeSize(block.dtype);
    return size == 0 ? block.stringAt(position) : block.data.text().substr(position * size, size);
}

Block valuesIn(const Block& whole, const Box& box) {
    const Shape shape = shapeOf(box);
    std::vector<int64_t> positions{0};
    for (size_t axis = 0; axis < box.size(); ++axis) {
        std::vector<int64_t> longer;
        for (const int64_t outer : positions) {
            for (int64_t i = 0; i < shape[axis]; ++i)
                longer.push_back(outer * whole.shape[axis] + box[axis].at(i));
        }
        positions = std::move(longer);
    }
    if (whole.dtype == DType::String) {
        std::vector<std::string_view> strings;
        for (const int64_t position : positions)
            strings.push_back(whole.stringAt(position));
        return Block::ofStrings(shape, strings);
    }
    Block part = Block::allocate(whole.dtype, shape);
    uint8_t* out = part.data.writable().data();
    for (const int64_t size = dtypeSize(whole.dtype); const int64_t position : positions)
        out = std::copy_n(whole.data.data() + position * size, size, out);
    return part;
}

std::string differenceBetween(const Block& actual, const Block& expected) {
    if (actual.dtype != expected.dtype || actual.shape != expected.shape)
        return fmt::format("{} {}, not {} {}", dtypeName(actual.dtype), formatShape(actual.shape),
                           dtypeName(expected.dtype), formatShape(expected.shape));
    if (actual.dtype != DType::String && actual.data.text() == expected.data.text())
        return {};
    for (int64_t i = 0, count = actual.count(); i < count; ++i) {
        if (itemAt(actual, i) != itemAt(expected, i))
            return fmt::format("{} is {}, not {}", formatIndex(unravel(i, actual.shape)),
                               inQuotes(actual.textAt(i)), inQuotes(expected.textAt(i)));
    }
    return actual.dtype == DType::String ? "" : "the block has more bytes than its shape";
}

std::string sha256Of(const Block& block) {
    QCryptographicHash hash(QCryptographicHash::Sha256);
    if (block.dtype != DType::String)
        hash.addData(QByteArrayView(block.data.text()));
    for (int64_t i = 0; block.dtype == DType::String && i < block.count(); ++i) {
        const int64_t length = std::ssize(block.stringAt(i));
        hash.addData(QByteArrayView(reinterpret_cast<const char*>(&length), sizeof(length)));
        hash.addData(QByteArrayView(block.stringAt(i)));
    }
    return hash.result().toHex().toStdString();
}

RandomSlice randomSlice(const Shape& shape, Random& random) {
    const int64_t rank = std::ssize(shape);
    // These axes stay whole, behind an ellipsis or because the expression ends before them.
    const int64_t firstWhole = random.oneIn(2) ? rank : random.between(0, rank);
    const int64_t afterWhole = random.between(firstWhole, rank);
    const bool hasEllipsis = afterWhole < rank || random.oneIn(3);

    RandomSlice slice;
    std::vector<std::string> terms;
    for (int64_t axis = 0; axis <= rank; ++axis) {
        const bool isWhole = axis >= firstWhole && axis < afterWhole;
        if (axis == firstWhole && hasEllipsis)
            terms.emplace_back("...");
        if (!isWhole && (axis < firstWhole || hasEllipsis) && rank < 30 && random.oneIn(8)) {
            terms.emplace_back("None");
            slice.shape.push_back(1);
        }
        if (axis == rank)
            break;
        const Term term = isWhole ? Term{{}, Range::all(shape[axis])} : randomTerm(shape[axis], random);
        if (!isWhole)
            terms.push_back(term.text);
        slice.box.push_back(term.range);
        if (!term.isIndex)
            slice.shape.push_back(term.range.count);
    }
    slice.text = fmt::format("{}", fmt::join(terms, ", "));
    return slice;
}

} // namespace tg::test
