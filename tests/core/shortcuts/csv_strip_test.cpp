#include "core/formats/text_table/csv_strip.h"
#include "tests/support/made.h"
#include "tests/support/model.h"

#include <QScopeGuard>
#include <hwy/targets.h>

#include <cmath>

namespace tg::test {
namespace {

using namespace text_table;

struct CutText {
    std::map<int64_t, std::string> rowsByLine;
    int64_t lines = 0;
    int64_t rowsInStrips = 0;
    int64_t numbers = 0;
    std::string fault;
};

std::string describeCell(const CsvCell& cell) {
    return fmt::format("[{} {} {} {}]", cell.text, cell.isQuoted, cell.number.whole, cell.number.decimals);
}

/// Gives how many cells were read as numbers.
int64_t expectNumbersAgree(const CsvStrip& strip, int64_t column) {
    int64_t read = 0;
    NumberColumn numbers;
    for (int64_t first = 0; first < strip.rows(); first += NumberColumn::mostRows) {
        for (int64_t i = 0, count = strip.readNumbers(first, column, true, numbers); i < count; ++i) {
            if (numbers.decimals[i] == NumberColumn::notRead)
                continue;
            const CsvCell cell = strip.cellAt(first + i, column);
            EXPECT_TRUE(cell.number.whole > 0 && cell.number.decimals == numbers.decimals[i]) << cell.text;
            EXPECT_EQ(std::bit_cast<uint64_t>(numbers.values[i]),
                      std::bit_cast<uint64_t>(realOf(cell.text).value()))
                << cell.text;
            ++read;
        }
    }
    return read;
}

CutText cutText(const std::string& plain, const CsvLayout& layout, bool usesStrips) {
    CutText cut;
    std::function<void(const CsvStrip&, int64_t)> takeStrip = [&](const CsvStrip& strip, int64_t line) {
        for (int64_t row = 0; row < strip.rows(); ++row) {
            for (int64_t column = 0; column < layout.width; ++column)
                cut.rowsByLine[line + row] += describeCell(strip.cellAt(row, column));
        }
        cut.rowsInStrips += strip.rows();
        for (int64_t column = 0; column < layout.width; ++column)
            cut.numbers += expectNumbersAgree(strip, column);
    };
    const auto takeRow = [&](const CsvRows& row) {
        for (const CsvCell& cell : row.cells())
            cut.rowsByLine[row.line()] += describeCell(cell);
        if (kindOf(row, layout) != RowKind::Values)
            cut.rowsByLine[row.line()] += " holds no values";
    };
    const std::string padded = plain + std::string(blockPadding, '\n');
    try {
        cut.lines = forEachStripOrRow({padded.data(), plain.size()}, layout, usesStrips ? takeStrip : nullptr,
                                      takeRow);
    } catch (const LineError& error) {
        cut.fault = error.inFile(1).message();
    }
    return cut;
}

std::string randomTable(const CsvLayout& layout, int64_t rows, Random& random) {
    static const std::vector<std::string> cells{"",
                                                "0",
                                                "-7",
                                                "007",
                                                "12.",
                                                ".5",
                                                "-",
                                                "1.5e3",
                                                "1.2.3",
                                                "-0.123456789012345678",
                                                "1234567890123456",
                                                "123456789012345",
                                                "word",
                                                "é",
                                                " 3",
                                                "\"\"",
                                                "\"a\"",
                                                "\"a,;\tb\"",
                                                "\"\"\"x\"\"\"",
                                                "\"12\"",
                                                '"' + std::string(130, ',') + '"'};
    const bool usesReturns = random.oneIn(2);
    std::string text;
    for (int64_t i = 1; i <= rows * layout.width; ++i) {
        text += i % layout.width == 1 % layout.width ? "5" : cells[random.below(std::ssize(cells))];
        text += i % layout.width != 0 ? std::string(1, layout.syntax.separator) : usesReturns ? "\r\n" : "\n";
    }
    return text;
}

TEST(CsvStrips, AgreeWithRowsOnEveryTarget) {
    const auto restore = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
    Random random(1);
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        int64_t rowsInStrips = 0;
        for (int round = 0; round < 400; ++round) {
            const CsvLayout layout{.syntax = CsvSyntax{",;\t"[random.below(3)], !random.oneIn(8)},
                                   .width = random.between(1, 5),
                                   .startsWithValues = true};
            std::string text = randomTable(layout, round == 0 ? 3'000 : random.between(1, 12), random);
            for (int64_t changes = random.below(3); changes > 0; --changes)
                text[random.below(std::ssize(text))] = "\"\r\n, #\t;"[random.below(8)];
            const CutText quick = cutText(text, layout, true), plain = cutText(text, layout, false);
            ASSERT_EQ(quick.rowsByLine, plain.rowsByLine) << text;
            ASSERT_EQ(quick.lines, plain.lines) << text;
            ASSERT_EQ(quick.fault, plain.fault) << text;
            rowsInStrips += quick.rowsInStrips;
        }
        EXPECT_GT(rowsInStrips, 500);
    }
}

/// Of any length, or with 19 digits that lie next to the middle between two doubles.
std::string randomNumberText(Random& random) {
    std::string text = random.oneIn(2) ? "-" : "";
    if (random.oneIn(2)) {
        const double value = 1 + std::ldexp(random.bits() >> 12, -49);
        return text +
               fmt::format("{:.18f}", (static_cast<long double>(value) + std::nextafter(value, 10)) / 2);
    }
    const int64_t whole = random.between(1, random.oneIn(2) ? 2 : 15),
                  decimals = random.between(0, 21 - whole);
    for (int64_t i = 0; i < whole + decimals; ++i) {
        const int64_t least = i == 0 && whole > 1 ? 1 : 0;
        text +=
            fmt::format("{}{}", i == whole ? "." : "", random.oneIn(4) ? least : random.between(least, 9));
    }
    return text;
}

TEST(CsvStrips, PlainNumbersAreRoundedCorrectly) {
    Random random(2);
    constexpr int count = 20'000;
    std::string lines;
    for (int round = 0; round < count; ++round) {
        const std::string text = randomNumberText(random), padded = text + std::string(blockPadding, '\n');
        lines += text + "\r\n";
        const char* end = padded.data();
        const PlainNumber number = takePlainNumber(end);
        if (double value = 0; readPlainReal({padded.data(), end}, number, value)) {
            ASSERT_EQ(value, realOf(text)) << text;
        }
        if (number.decimals == 0) {
            ASSERT_EQ(plainInteger({padded.data(), end}, number), std::stoll(text));
        }
    }
    const auto restore = qScopeGuard([] { hwy::SetSupportedTargetsForTest(0); });
    for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
        hwy::SetSupportedTargetsForTest(target);
        EXPECT_GE(cutText(lines, {.width = 1}, true).numbers, target == HWY_AVX2 ? count / 2 : 0);
    }
}

} // namespace
} // namespace tg::test
