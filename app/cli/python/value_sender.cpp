#include "app/cli/python/value_sender.h"

#include "core/array/convert.h"
#include "core/engine/missing_values.h"
#include "core/text/json_text.h"
#include "core/work/job.h"

namespace tg::cli {
namespace {

bool isUnknownToNumpy(DType dtype) {
    return dtype == DType::BFloat16 || (dtypeKind(dtype) == DTypeKind::Float && dtypeSize(dtype) == 1);
}

ArrayPtr withNanForNumpy(const ArrayPtr& array, const Box& box) {
    return array->dtype == DType::String ? array : withMissingAsNan(array, box);
}

/// A value may be missing inside a list too.
Block itemForNumpy(const Block& item, Job& job) {
    if (item.validity.size() == 0 || item.dtype == DType::String)
        return item;
    Array values = *arrayOf("item", {item.dtype, item.shape, item.data});
    values.validity = arrayOf("item", {DType::Bool, item.shape, item.validity});
    const Box whole = wholeBox(item.shape);
    return readBox(*withMissingAsNan(std::make_shared<const Array>(std::move(values)), whole), whole, job);
}

} // namespace

DType dtypeForNumpy(const Array& array) {
    const bool isPlain = array.problem() || array.table();
    const DType dtype =
        isPlain ? array.dtype : withNanForNumpy(ArrayPtr(ArrayPtr(), &array), wholeBox(array.shape))->dtype;
    return isUnknownToNumpy(dtype) ? DType::Float32 : dtype;
}

void ValueSender::sendValues(const ArrayPtr& array, const Box& box) {
    requireInside(box, array->shape);
    if (array->items()) {
        forEachItemRun(*array, box.at(0), m_job, [&](const ItemRun& run) {
            for (int64_t position = run.first; const std::optional<Block>& item : run.items) {
                if (item)
                    send({position}, itemForNumpy(*item, m_job), array->isBinary);
                ++position;
            }
        });
        return;
    }
    const ArrayPtr values = withNanForNumpy(array, box);
    // Planning a stream takes longer than a small read.
    if (elementCount(shapeOf(box)) <= 4 * KiB)
        return send(Index(box.size()), readWithValidity(*values, box, m_job), array->isBinary);
    forEachTileWithValidity(*values, box, m_job,
                            [&](const Tile& tile) { send(tile.origin, tile.block, array->isBinary); });
}

void ValueSender::sendNames(const Source& source) {
    std::vector<std::string> names;
    source.forEachArray(m_job, [&](const ArrayPtr& array) {
        names.push_back(array->name);
        return true;
    });
    send({0},
         Block::ofStrings({std::ssize(names)}, std::vector<std::string_view>(names.begin(), names.end())),
         false);
}

void ValueSender::send(const Index& origin, Block block, bool isBinary) {
    if (isUnknownToNumpy(block.dtype))
        block = widened(block, DType::Float32);
    const std::string head = jsonObject(
        {{"at", formatIndex(origin)},
         {"shape", formatIndex(block.shape)},
         {"dtype", jsonString(isBinary && block.dtype == DType::String ? "bytes" : dtypeName(block.dtype))}});
    const std::scoped_lock lock(m_mutex);
    m_channel.send(head);
    m_channel.send(block.data.text());
    if (block.dtype != DType::String)
        return;
    m_channel.send(block.offsets.text());
    m_channel.send(block.validity.text());
}

} // namespace tg::cli
