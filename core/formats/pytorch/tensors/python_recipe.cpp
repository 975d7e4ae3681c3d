#include "core/formats/pytorch/tensors/tensors.h"
#include "core/formats/support/python_loader.h"

#include <QRegularExpression>

namespace tg::pytorch {
namespace {

/// Whether torch.load takes the file with weights_only=True, going by the classes that its pickle names.
/// A wrong yes is harmless, as torch then refuses the file.
bool holdsOnlyWeights(const ByteSourcePtr& file, Job& job) {
    if (!looksLikeZip(file->peek(0, 4, job))) // Newer versions refuse the legacy format.
        return false;
    const StorePtr zip = zipStore(file, job);
    std::string pickle;
    for (const std::string& key : zip->keys(job)) {
        if (key.substr(key.find('/') + 1) == "data.pkl")
            pickle = zip->open(key, job).bytes->peek(0, 16 * MiB, job);
    }
    static const QRegularExpression global(uR"(c[A-Za-z_][\w.]*\n\w+\n[qr])"_qs);
    static const QRegularExpression allowed(
        uR"(c(torch(\._utils|\._tensor|\.storage|\.serialization)?\n\w+|collections\nOrderedDict|)"
        uR"(__builtin__\n(set|complex|bytearray)|_codecs\nencode)\n)"_qs);
    for (const auto& match : global.globalMatch(QString::fromLatin1(pickle.data(), std::ssize(pickle)))) {
        if (!match.captured().contains(allowed))
            return false;
    }
    return pickle.starts_with("\x80\x02");
}

bool loadWithTorch(PythonLoader& loader, bool isQuantised) {
    const Array& array = loader.array;
    if (array.sparse() && elementCount(array.shape) > mostDenseValues)
        return false;
    const PythonFile file = loader.file();
    if (!holdsOnlyWeights(file.bytes(), loader.job))
        return false;
    const bool canMap = array.storage.codec.empty();
    PythonScript& script = loader.script;
    script.import("torch");
    script.add(fmt::format(R"(checkpoint = torch.load({}, map_location="cpu", weights_only=True{}))",
                           file.open(script, PythonFile::Need::Path), canMap ? ", mmap=True" : ""));
    return loader.finish("checkpoint" + array.origin.key + (isQuantised ? ".dequantize()" : "") +
                             (array.sparse() ? ".to_dense()" : ""),
                         {}, loader.numpyHasType() ? ".numpy(force=True)" : ".float().numpy(force=True)");
}

} // namespace

PythonRecipe torchRecipe(bool isQuantised) {
    return [isQuantised](PythonLoader& loader) { return loadWithTorch(loader, isQuantised); };
}

} // namespace tg::pytorch
