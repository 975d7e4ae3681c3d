#include "core/formats/format.h"

#include "core/formats/collection/collection.h"
#include "core/formats/distcp/distcp.h"
#include "core/formats/gguf/gguf.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/hpt/hpt.h"
#include "core/formats/idx/idx.h"
#include "core/formats/mnist/mnist.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/formats/safetensors/safetensors.h"
#include "core/formats/scipy/scipy.h"
#include "core/formats/shards/shards.h"
#include "core/formats/support/foreign.h"
#include "core/formats/twml/twml.h"
#include "core/formats/zarr/zarr.h"
#include "core/io/stores/unwrap.h"

namespace tg {
namespace {

const Format* formatOf(const Input& input, Job& job) {
    // Those with the surest signs come first.
    for (const Format* format : {
             &npyFormat,
             &ggufFormat,
             &hdf5Format,
             &safetensorsFormat,
             &pytorchFormat,
             &distcpFormat,
             &zarrFormat,
             &shardsFormat,
             &hptFormat,
             &twmlFormat,
             &idxFormat,
             &scipyFormat,
             &mnistFormat,
             &hdf5AfterUserBlockFormat,
             &collectionFormat,
         }) {
        if (format->recognises(input, job))
            return format;
    }
    return nullptr;
}

/// Only an IDX header says where its file must end: others may be followed by further arrays, or
/// state no size at all.
int64_t mostBytesOf(const ByteSourcePtr& start, Job& job) {
    constexpr int64_t toleratedTail = MiB;
    const Input input{.file = {start}, .head = start->peek(0, KiB, job)};
    if (!idxFormat.recognises(input, job) || formatOf(input, job) != &idxFormat)
        return INT64_MAX;
    const Result<int64_t> most = attempt([&] { return checkedAdd(idxFileSize(input.head), toleratedTail); });
    return most ? *most : INT64_MAX; // The reader will say what is wrong.
}

} // namespace

SourcePtr openInput(const Input& input, Job& job) {
    if (const Format* format = formatOf(input, job))
        return format->open(input, job);
    throw Error(ErrorKind::Unrecognised, describeForeignFile(input.head));
}

SourcePtr openStoredFile(const StoredFile& file, const StorePtr& store, const std::string& key, int depth,
                         Job& job) {
    constexpr int deepestArchive = 4;
    if (depth == 0 && store && distcp::isShardName(key))
        return distcp::openAround(file, store, key, job);
    const auto mostBytes = [&](const ByteSourcePtr& start) { return mostBytesOf(start, job); };
    Input input{unwrapped(file, job, mostBytes), {}, store, key, depth};
    input.head = input.file.bytes->peek(0, KiB, job);
    if (!looksLikeZip(input.head))
        return openInput(input, job);
    if (depth >= deepestArchive)
        fail(ErrorKind::OverLimit, "archives lie inside each other beyond the limit of {}", deepestArchive);
    if (SourcePtr saves = pytorch::openIfJoined(input, job))
        return saves;
    return openInput({.store = zipStore(input.file.bytes, job), .depth = depth}, job);
}

} // namespace tg
