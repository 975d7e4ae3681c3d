#include "core/formats/registry.h"

#include "core/formats/arrow/arrow.h"
#include "core/formats/cifar/cifar.h"
#include "core/formats/collection/collection.h"
#include "core/formats/csv/csv.h"
#include "core/formats/distcp/distcp.h"
#include "core/formats/gguf/gguf.h"
#include "core/formats/hdf5/hdf5.h"
#include "core/formats/hpt/hpt.h"
#include "core/formats/idx/idx.h"
#include "core/formats/matlab/matlab.h"
#include "core/formats/mnist/mnist.h"
#include "core/formats/netcdf/netcdf.h"
#include "core/formats/nifti/nifti.h"
#include "core/formats/numpy/npy.h"
#include "core/formats/onnx/onnx.h"
#include "core/formats/pickle/pickle_file.h"
#include "core/formats/picture/picture.h"
#include "core/formats/picture_folder/picture_folder.h"
#include "core/formats/png/png.h"
#include "core/formats/pytorch/pytorch.h"
#include "core/formats/safetensors/safetensors.h"
#include "core/formats/scipy/scipy.h"
#include "core/formats/shards/shards.h"
#include "core/formats/ssh/ssh.h"
#include "core/formats/text_table/text_table.h"
#include "core/formats/tiff/tiff.h"
#include "core/formats/twml/twml.h"
#include "core/formats/url/cloud_schemes.h"
#include "core/formats/url/url.h"
#include "core/formats/vineyard/vineyard.h"
#include "core/formats/webdataset/webdataset.h"
#include "core/formats/zarr/zarr.h"

#include <array>

namespace tg {

std::span<const Format* const> formats() {
    // Those with the surest signs come first.
    static constexpr auto all = std::to_array<const Format*>({
        &npyFormat,
        &ggufFormat,
        &hdf5Format,
        &netcdf3Format,
        &parquetFormat,
        &arrowFormat,
        &safetensorsFormat,
        &mat5Format,
        &tiffFormat,
        &pictureFormat,
        &niftiFormat,
        &pytorchFormat,
        &distcpFormat,
        &zarrFormat,
        &cifarFormat,
        &pickleFormat,
        &shardsFormat,
        &hptFormat,
        &onnxFormat,
        &twmlFormat,
        &idxFormat,
        &mat4Format,
        &scipyFormat,
        &mnistFormat,
        &hdf5AfterUserBlockFormat,
        &jsonLinesFormat,
        &csvFormat,
        &webDatasetFormat,
        &pictureFolderFormat,
        &collectionFormat,
    });
    return all;
}

std::span<const Writer* const> writers() {
    static constexpr auto all = std::to_array<const Writer*>({
        &npyWriter,
        &npzWriter,
        &safetensorsWriter,
        &hdf5Writer,
        &hptWriter,
        &idxWriter,
        &csvWriter,
        &parquetWriter,
        &pngWriter,
    });
    return all;
}

const Scheme* schemeOf(const Location& location) {
    if (isHubPage(location))
        return &hubScheme;
    for (const Scheme* scheme : {&httpScheme, &httpsScheme, &hubScheme, &s3Scheme, &gsScheme, &fileScheme,
                                 &sshScheme, &vineyard::scheme}) {
        if (scheme->name == location.scheme())
            return scheme;
    }
    return nullptr;
}

} // namespace tg
