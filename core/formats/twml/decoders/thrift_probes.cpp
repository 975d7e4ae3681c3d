#include "core/formats/twml/decoders/thrift_decoder.h"
#include "core/formats/twml/decoders/thrift_schema.h"

namespace tg::twml {
namespace {

/// What `read` says of bytes that may be anything. False if they are not Thrift's, or end too soon.
bool probe(const std::function<bool()>& read) {
    try {
        return read();
    } catch (const EndOfBytes&) {
        return false;
    } catch (const apache::thrift::protocol::TProtocolException&) {
        return false;
    }
}

} // namespace

bool beginsThriftRecord(std::string_view head) {
    return probe([&] {
        Wire wire;
        wire.reset(head);
        while (const auto field = wire.field()) {
            // The types alone decide, as the count may reach beyond the head.
            const std::string_view types(wire.position(), head.end());
            const auto typeAt = [&](size_t i) {
                if (i >= types.size())
                    throw EndOfBytes{1};
                return TType(std::min<uint8_t>(types[i], uuidType));
            };
            if (field.type == T_SET && slotOf(field, {T_STOP, typeAt(0)}))
                return true;
            if (field.type == T_MAP &&
                (slotOf(field, {typeAt(0), typeAt(1)}) || isCompact(field, {typeAt(0), typeAt(1)})))
                return true;
            if (field.type == T_LIST && field.id == 1 && typeAt(0) == T_STRUCT)
                return true;
            if (field.type != T_STRUCT || (field.id != 1 && field.id != 2))
                wire.skip(field.type);
            else if (typeAt(0) == T_STOP) // An empty record, in a wrapper or before a batch.
                return true;
        }
        return false;
    });
}

std::vector<std::pair<int64_t, std::string>> catalogueNames(std::string_view bytes) {
    std::vector<std::pair<int64_t, std::string>> names;
    const bool isCatalogue = probe([&] {
        Wire wire;
        wire.reset(bytes);
        if (const auto field = wire.field(); field.id != 1 || field.type != T_LIST)
            return false;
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
        return true;
    });
    if (!isCatalogue)
        names.clear();
    return names;
}

} // namespace tg::twml
