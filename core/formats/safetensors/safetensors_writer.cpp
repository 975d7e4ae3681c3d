#include "core/array/convert.h"
#include "core/engine/tiles.h"
#include "core/formats/safetensors/safetensors.h"
#include "core/text/json_text.h"
#include "core/text/text.h"

#include <algorithm>
#include <map>
#include <set>

namespace tg {
namespace {

/// The library refuses a longer one.
constexpr int64_t longestHeader = 100'000'000;

struct Tensor {
    const ExportItem* item;
    const SafetensorsType* type;
};

Tensor tensorOf(const ExportItem& item) {
    if (item.name == safetensorsMetadataKey || !isUtf8(item.name))
        fail(ErrorKind::Usage, "safetensors does not allow the name {}; give the array another",
             inQuotes(item.name));
    const auto* type = std::ranges::find(safetensorsTypes, item.array->dtype, &SafetensorsType::dtype);
    if (type == safetensorsTypes.end())
        fail(ErrorKind::Unsupported,
             "{}: safetensors has no type that holds {} values; export to .npy instead", item.array->place(),
             dtypeName(item.array->dtype));
    // Packed values must fill whole bytes, and PyTorch wants that of each row.
    const Shape shape = item.slice.shape();
    if ((shape.empty() ? 1 : shape.back() % 8) * type->bits % 8 != 0)
        type = std::ranges::find(safetensorsTypes, DType::Float32, &SafetensorsType::dtype);
    return {&item, type};
}

/// That of the items' own files, less any key on which those disagree.
JsonMembers metadataOf(const ExportRequest& request) {
    std::set<const Attributes*> seen{nullptr};
    std::map<std::string, std::optional<AttributeValue>> values;
    for (const ExportItem& item : request.items) {
        const Attributes* metadata = item.array->origin.exportedAttributes.get();
        if (!seen.insert(metadata).second)
            continue;
        for (const auto& [key, value] : *metadata) {
            if (auto& known = values.try_emplace(key, value).first->second; known != value)
                known.reset();
        }
    }
    JsonMembers members;
    for (const auto& [key, value] : values) {
        if (value)
            members.emplace_back(key, jsonString(value->displayText()));
    }
    return members;
}

std::string headerOf(const std::vector<Tensor>& tensors, const JsonMembers& metadata) {
    JsonMembers members;
    if (!metadata.empty())
        members.emplace_back(safetensorsMetadataKey, jsonObject(metadata));
    for (int64_t end = 0; const auto& [item, type] : tensors) {
        const Shape shape = item->slice.shape();
        const int64_t begin = end;
        end = checkedAdd(begin, checkedMultiply(elementCount(shape), type->bits) / 8);
        members.emplace_back(item->name, jsonObject({{"dtype", jsonString(type->name)},
                                                     {"shape", formatIndex(shape)},
                                                     {"data_offsets", formatIndex({begin, end})}}));
    }
    std::string header = jsonObject(members);
    header.resize(divideUp(std::ssize(header), 8) * 8, ' ');
    if (std::ssize(header) > longestHeader)
        fail(ErrorKind::OverLimit, "the header's {} bytes are over safetensors' limit of {}",
             formatCount(std::ssize(header)), formatCount(longestHeader));
    return header;
}

/// Packs values of under 8 bits, the first one lowest. A tile may end inside a byte.
class BitPacker {
public:
    explicit BitPacker(int bits) : m_bits(bits) {}

    std::string pack(std::string_view values) {
        const uint32_t sign = 1U << (m_bits - 1);
        std::string packed;
        for (const uint8_t value : values) {
            // In ml_dtypes, any bit from the sign up makes a value negative.
            m_pending |= (value % sign | (value >= sign ? sign : 0)) << m_pendingBits;
            m_pendingBits += m_bits;
            if (m_pendingBits >= 8) {
                packed += static_cast<char>(m_pending);
                m_pending >>= 8;
                m_pendingBits -= 8;
            }
        }
        return packed;
    }

private:
    int m_bits;
    uint32_t m_pending = 0;
    int m_pendingBits = 0;
};

void writeValues(const ExportItem& item, const SafetensorsType& type, OutputFile& out, Job& job) {
    BitPacker packer(type.bits);
    streamInOrder(
        *item.array, item.slice.box, job,
        [&](const Tile& tile) { return widened(tile.block, type.dtype).data; },
        [&](std::string_view bytes) { type.bits < 8 ? out.write(packer.pack(bytes)) : out.write(bytes); });
}

void write(const ExportRequest& request, OutputFile& out, Job& job) {
    std::vector<Tensor> tensors(request.items.size());
    std::ranges::transform(request.items, tensors.begin(), tensorOf);
    // With the widest first, each is aligned for whoever maps the file.
    std::ranges::stable_sort(tensors, std::greater(), [](const Tensor& tensor) { return tensor.type->bits; });
    const std::string header = headerOf(tensors, metadataOf(request));
    const uint64_t length = header.size();
    out.write({reinterpret_cast<const char*>(&length), sizeof(length)});
    out.write(header);
    for (const Tensor& tensor : tensors)
        writeValues(*tensor.item, *tensor.type, out, job);
}

} // namespace

const Writer safetensorsWriter{".safetensors", "safetensors", true, write};

} // namespace tg
