#include "core/formats/twml/thrift_decoder.h"
#include "core/formats/twml/thrift_wire.h"

namespace tg::twml {

std::vector<std::pair<int64_t, std::string>> catalogueNames(std::string_view bytes) {
    std::vector<std::pair<int64_t, std::string>> names;
    const auto outcome = attempt([&] {
        Wire wire;
        wire.reset(bytes);
        if (const auto field = wire.field(); field.id != 1 || field.type != T_LIST)
            return;
        const auto head = wire.container(T_LIST);
        for (uint32_t i = 0; i < head.size && head.item == T_STRUCT; ++i) {
            std::optional<int64_t> id;
            std::optional<std::string_view> name;
            while (const auto field = wire.field()) {
                if (field.id == 1 && field.type == T_I64)
                    id = wire.i64();
                else if (field.id == 2 && field.type == T_STRING)
                    name = wire.string();
                else
                    wire.skip(field.type);
            }
            if (id && name)
                names.emplace_back(*id, *name);
        }
    });
    if (!outcome)
        names.clear();
    return names;
}

} // namespace tg::twml
