#include "core/formats/text_table/number_matrix.h"

#include "core/formats/support/lone_array.h"
#include "core/formats/text_table/csv_columns.h"

#include <QRegularExpression>

namespace tg::text_table {
namespace {

constexpr int64_t mnistSide = 28;
constexpr int64_t mnistPixels = mnistSide * mnistSide;

std::optional<DType> dtypeOfMatrix(const ParsedTable& table, const CsvSurvey& survey, int64_t first,
                                   int64_t end) {
    Spellings all = 0;
    bool areBools = true;
    for (int64_t i = first; i < end; ++i) {
        const DTypeKind kind = dtypeKind(table.type(i).dtype);
        if (kind == DTypeKind::String || kind == DTypeKind::Time)
            return std::nullopt;
        areBools = areBools && kind == DTypeKind::Bool;
        all |= survey.columns[i].spellings &
               (spelt::Complex | spelt::Negative | spelt::OverInt64 | spelt::NoFloat);
        all |= kind == DTypeKind::Float ? spelt::Real : 0;
        // Numbers with marks are not counted among the integers.
        all |= kind == DTypeKind::Signed && table.type(i).min < 0 ? spelt::Negative : 0;
    }
    return areBools ? DType::Bool : dtypeOfNumbers(all);
}

bool isNamedAsPixel(const std::string& name) {
    static const QRegularExpression pixel(QStringLiteral(R"(^((pixel|pix|px|p)_? ?)?\d+(x\d+)?$)"),
                                          QRegularExpression::CaseInsensitiveOption);
    return pixel.match(QString::fromStdString(name)).hasMatch();
}

} // namespace

void addMatrix(Listing& listing, const ParsedTable& table, const CsvLayout& layout, const CsvSurvey& survey) {
    const int64_t first = layout.hasHeader() && layout.names[0].empty() ? 1 : 0;
    const int64_t count = std::ssize(listing.arrays) - first;
    const std::optional<DType> dtype = dtypeOfMatrix(table, survey, first, first + count);
    if (count < 2 || !dtype || table.rows() == 0)
        return;
    Array matrix = table.matrix(first, count, *dtype, {count});
    matrix.name = unnamedArray;
    if (layout.hasHeader()) {
        std::vector<std::string_view> names;
        for (const Array& column : std::span(listing.arrays).subspan(first))
            names.push_back(column.name);
        matrix.axes.resize(2);
        matrix.axes[1].coordinates = arrayOf("columns", Block::ofStrings({count}, names));
        if (first > 0 && listing.arrays[0].isRegular())
            matrix.axes[0].coordinates = std::make_shared<const Array>(listing.arrays[0]);
    }
    listing.derived.insert(layout.hasHeader() ? listing.derived.end() : listing.derived.begin(),
                           std::move(matrix));
}

void addMnistImages(Listing& listing, const ParsedTable& table, const CsvLayout& layout) {
    const int64_t others = std::ssize(listing.arrays) - mnistPixels;
    if (others < 0 || others > (layout.hasHeader() ? 2 : 1))
        return;
    const auto isPixel = [&](int64_t column) {
        const ColumnType& type = table.type(column);
        return type.dtype == DType::Int64 && !type.hasMissing && type.min >= 0 && type.max <= 255 &&
               (!layout.hasHeader() || isNamedAsPixel(layout.names[column]));
    };
    const auto holdsPixels = [&](int64_t first) {
        for (int64_t i = first; i < first + mnistPixels; ++i) {
            if (!isPixel(i))
                return false;
        }
        return true;
    };
    int64_t first = others;
    // The label comes first, unless that column is as blank as a corner is, and the last is not.
    if (others == 1 && holdsPixels(0) && table.type(0).max == 0 && table.type(mnistPixels).max > 0)
        first = 0;
    while (first >= 0 && !holdsPixels(first))
        --first;
    if (first < 0)
        return;
    Array images = table.matrix(first, mnistPixels, DType::UInt8, {mnistSide, mnistSide});
    images.name = "images";
    listing.derived.insert(listing.derived.begin(), std::move(images));
    if (!layout.hasHeader() && others == 1)
        listing.derived.push_back(table.column(first == 0 ? mnistPixels : 0, "labels"));
}

} // namespace tg::text_table
