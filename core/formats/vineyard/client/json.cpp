#include "core/formats/vineyard/client/json.h"

#include "core/base/error.h"

namespace tg::vineyard {

Json parseReply(std::string_view text) {
    return Json::parse(text, "the server's reply");
}

uint64_t idIn(const Json& value) {
    return value.text.starts_with('o') ? value.bits(1, 16) : value.bits(0, 10);
}

std::vector<int64_t> integersAt(const Json& object, std::string_view name) {
    const Json* member = object.find(name);
    if (!member)
        return {};
    if (member->kind != Json::Kind::String)
        return member->integers();
    const Result<Json> list = attempt([&] { return Json::parse(member->text, name); });
    return (list && list->kind == Json::Kind::Array ? *list : *member).integers();
}

} // namespace tg::vineyard
