#include "core/formats/zarr/values.h"

#include "core/text/text.h"

#include <QRegularExpression>

#include <algorithm>

// Both versions' types are put as NumPy's `dtype.descr`, which version 2 nearly is.
namespace tg::zarr {
namespace {

using Kind = PythonLiteral::Kind;

PythonLiteral literalOf(const Json& json) {
    if (json.isString())
        return {Kind::String, std::string(json.text())};
    if (!json.isArray() && !json.isObject())
        return {.kind = Kind::Integer, .integer = json.integer()};
    PythonLiteral sequence{Kind::Sequence};
    std::ranges::transform(json.list(), std::back_inserter(sequence.items), literalOf);
    return sequence;
}

std::string timeCode(char letter, const Json& settings) {
    std::string_view unit = settings.at("unit").text();
    if (unit == "μs")
        unit = "us";
    const int64_t tick = settings.at("scale_factor").size();
    return unit == "generic" ? fmt::format("{}8", letter) : fmt::format("{}8[{}{}]", letter, tick, unit);
}

/// Empty for a type that we lack.
std::string typeCode(std::string_view name, const Json& settings) {
    static const QRegularExpression rawBits(QStringLiteral(R"(^r(\d{1,9})$)"));
    if (const auto dtype = dtypeNamed(name); dtype && *dtype < DType::DateTime)
        return std::string(name);
    if (name == "numpy.datetime64" || name == "numpy.timedelta64")
        return timeCode(name == "numpy.datetime64" ? 'M' : 'm', settings);
    if (name == "fixed_length_utf32")
        return fmt::format("U{}", settings.at("length_bytes").size() / 4);
    if (name == "null_terminated_bytes" || name == "raw_bytes")
        return fmt::format("{}{}", name == "raw_bytes" ? 'V' : 'S', settings.at("length_bytes").size());
    if (const int bits = rawBits.match(QString::fromUtf8(name.data(), std::ssize(name))).captured(1).toInt();
        bits > 0 && bits % 8 == 0)
        return fmt::format("V{}", bits / 8);
    return {};
}

PythonLiteral descrOf(const Json& dataType, bool isBigEndian) {
    const auto [name, settings] = extensionOf(dataType);
    if (name != "struct" && name != "structured") {
        const std::string code = typeCode(name, settings);
        if (code.empty())
            fail(ErrorKind::Unsupported, "the data type {} is not supported", inQuotes(name));
        return {Kind::String, (isBigEndian ? ">" : "<") + code};
    }
    PythonLiteral fields{Kind::Sequence};
    for (const Json& field : settings.at("fields").list()) {
        const bool isPair = field.isArray() && field.items().size() == 2;
        // zarr-python's older "structured" takes no byte order from the codec.
        const PythonLiteral type =
            descrOf(isPair ? field.items()[1] : field.at("data_type"), isBigEndian && name == "struct");
        fields.items.push_back({.kind = Kind::Sequence,
                                .items = {literalOf(isPair ? field.items()[0] : field.at("name")), type}});
    }
    return fields;
}

} // namespace

ItemLayout itemLayoutOf(const Node& array, const Packing& chunk) {
    const Json type = array.metadata.at(array.version == 2 ? "dtype" : "data_type");
    const std::string_view name = array.version == 2 ? type.text() : extensionOf(type).name;
    const bool varies = name == "string" || name == "bytes" || name.starts_with("variable_length_");
    if (!chunk.stringCodec.empty() && array.version == 3 && !varies)
        type.failNot("a type for " + chunk.stringCodec);
    if (varies || !chunk.stringCodec.empty())
        return {0, {{.type = NumpyItemType{DType::String, 0, Encoding::PaddedBytes}}}};
    return parseItemLayout(array.version == 2 ? literalOf(type) : descrOf(type, chunk.isBigEndian));
}

} // namespace tg::zarr
