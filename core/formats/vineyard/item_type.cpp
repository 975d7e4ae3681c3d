#include "core/formats/vineyard/item_type.h"

#include "core/text/text.h"

#include <QByteArray>

#include <map>

namespace tg::vineyard {
namespace {

std::optional<DType> dtypeSpelt(std::string_view name) {
    using enum DType;
    // clang-format off
    static const std::map<std::string_view, DType> otherSpellings{
        {"signed char", Int8}, {"unsigned char", UInt8},
        {"short", Int16}, {"short int", Int16}, {"unsigned short", UInt16}, {"short unsigned int", UInt16},
        {"int", Int32}, {"uint", UInt32}, {"unsigned int", UInt32},
        {"long", Int64}, {"long int", Int64}, {"long long", Int64}, {"long long int", Int64},
        {"unsigned long", UInt64}, {"long unsigned int", UInt64},
        {"unsigned long long", UInt64}, {"long long unsigned int", UInt64},
        {"half", Float16}, {"_Float16", Float16}, {"float", Float32}, {"double", Float64},
        {"str", String}, {"__1::string", String}, {"__cxx11::string", String},
    };
    // clang-format on
    for (const std::string_view prefix : {"torch.", "std::"}) {
        if (name.starts_with(prefix))
            name.remove_prefix(prefix.size());
    }
    if (name.ends_with("_t"))
        name.remove_suffix(2);
    if (const std::optional<DType> dtype = dtypeNamed(name))
        return dtype;
    const auto found = otherSpellings.find(name);
    return found != otherSpellings.end() ? std::optional(found->second) : std::nullopt;
}

/// The T of "vineyard::Tensor<T>".
std::string templateArgument(const std::string& typeName) {
    const size_t open = typeName.find('<');
    if (open == std::string::npos || !typeName.ends_with('>'))
        return {};
    return typeName.substr(open + 1, typeName.size() - open - 2);
}

} // namespace

std::string typeNameOf(const Json& object) {
    const std::string_view given = object.textAt("typename");
    return QByteArray(given.data(), std::ssize(given)).replace(" T = ", "").toStdString();
}

std::variant<NumpyItemType, Unreadable> itemTypeOf(const Json& tensor) {
    const std::string valueType(tensor.textAt("value_type_"));
    const std::string argument = templateArgument(typeNameOf(tensor));
    // Only this field gives the byte order, and the width of NumPy's strings.
    std::string descr = valueType == "object" ? "|O" : std::string(tensor.textAt("value_type_meta_"));
    const auto numpy = parseNumpyType(descr);
    if (descr == "|O")
        return numpy;

    std::optional<NumpyItemType> type;
    if (const auto* known = std::get_if<NumpyItemType>(&numpy))
        type = *known;
    for (const std::string& spelling : {valueType, argument}) {
        const std::optional<DType> dtype = dtypeSpelt(spelling);
        if (dtype && type && type->dtype != *dtype)
            fail(ErrorKind::Damaged, "the metadata is damaged: it gives the type as both {} and {}",
                 dtypeName(type->dtype), dtypeName(*dtype));
        if (dtype && !type)
            type = {*dtype, dtypeSize(*dtype),
                    descr.starts_with('>') ? Encoding::BigEndian : Encoding::LittleEndian};
    }
    if (type)
        return *type;
    const std::string& name = valueType.empty() || valueType == "undefined" ? argument : valueType;
    return Unreadable{
        Error(ErrorKind::Unsupported, fmt::format("the type {} is not supported", inQuotes(name))), name};
}

} // namespace tg::vineyard
