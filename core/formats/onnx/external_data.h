#pragma once

#include "core/formats/format.h"
#include "core/formats/onnx/model_proto.h"

namespace tg::onnx {

/// The files beside a model that hold its tensors' values.
class ExternalData {
public:
    struct File {
        std::string location; ///< As the model spells it.
        std::string key;
        StoredFile stored;
    };
    struct Range {
        const File& file;
        int64_t offset;
    };

    /// Opens each file that `tensors` name. One that does not open spoils only its own tensors.
    ExternalData(const Input& model, const std::vector<ModelTensor>& tensors, Job& job);

    /// Where the `bytes` of an external tensor lie. Throws unless they are all there.
    Range rangeOf(const TensorProto& tensor, int64_t bytes) const;
    /// Of the files that opened.
    std::vector<std::string> keys() const;

private:
    std::map<std::string, std::optional<Result<File>>> m_files;
};

} // namespace tg::onnx
