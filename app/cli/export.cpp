#include "core/export/export.h"

#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "core/analysis/derive/reduction.h"
#include "core/formats/png/png.h"
#include "core/render/montage/montage.h"
#include "core/text/text.h"
#include "core/work/job.h"

#include <QStringList>

namespace tg::cli {
namespace {

std::vector<int64_t> parseAxes(const std::string& text) {
    std::vector<int64_t> axes;
    for (const QString& part : QString::fromStdString(text).split(u',')) {
        bool isNumber = false;
        axes.push_back(part.toLongLong(&isNumber));
        if (!isNumber)
            fail(ErrorKind::Usage, "--axis takes numbers such as 0 or 1,2, not {}", inQuotes(text));
    }
    return axes;
}

class Export final : public Command {
public:
    Description describe() const override {
        return {
            "export", "Write an array or a slice of it in another format",
            "  tensorglass-cli export model.hpt conv1 -o conv1.npy\n"
            "  tensorglass-cli export train-images-idx3-ubyte.gz --slice=7 -o seven.png\n"
            "  tensorglass-cli export mnist/ train/images --reduce mean --axis 0 -o mean.npy\n"
            "  tensorglass-cli export model.safetensors conv1.weight --montage 0 --magnify 8 -o filters.png"};
    }

    void declare(Arguments& arguments) override {
        std::string extensions;
        for (const Writer* writer : writers())
            extensions += fmt::format(" {}", writer->extension);
        m_source.declare(arguments);
        m_slice.declare(arguments);
        arguments.optional("--reduce", "OP", m_reduction,
                           "mean, sum, min, max or std, as in NumPy; norm (L2); or absmax");
        arguments.optional("--axis", "A[,B]", m_axes, "The axes of the slice to reduce (default: all)");
        arguments.optional("--montage", "AXIS", m_tileAxis, "Tile this axis of the result in one PNG");
        arguments.optional("--channels", "AXIS", m_montage.channelAxis,
                           "With --montage: the axis of red, green and blue (default: guessed)");
        arguments.optional("--columns", "N", m_montage.columns,
                           "With --montage: tiles in a row (default: a square)");
        arguments.optional("--magnify", "N", m_magnification,
                           "With --montage: pixels to a cell's side (default: 1)");
        arguments.flag("--per-tile", m_montage.isRangePerTile,
                       "With --montage: give each tile its own range");
        arguments.optional("--as", "NAME", m_name, "The array's name inside OUT (default: its own)");
        arguments.flag("--compress", m_compresses, "Store the values of an .h5 file in gzipped chunks");
        arguments.required("-o,--output", "OUT", m_output,
                           "A file ending in one of" + extensions + ", or a vineyard:// address");
    }

    ExitStatus run(Job& job) override {
        if (m_axes && !m_reduction)
            fail(ErrorKind::Usage, "--axis needs --reduce");
        if (!m_tileAxis &&
            (m_montage.channelAxis || m_montage.columns || m_magnification || m_montage.isRangePerTile))
            fail(ErrorKind::Usage, "--channels, --columns, --magnify and --per-tile need --montage");
        if (m_tileAxis && !QString::fromStdString(m_output.text())
                               .endsWith(pngWriter.extension.data(), Qt::CaseInsensitive))
            fail(ErrorKind::Usage, "--montage writes a picture, so OUT must end in .png");
        const SourcePtr source = m_source.open(job);
        const ArrayPtr array = m_slice.array(*source, job);
        ExportItem item{m_name.value_or(array->name), array, m_slice.sliceOf(*array)};
        if (m_reduction) {
            item.array = reduced(array, item.slice, parseReduction(*m_reduction),
                                 m_axes ? parseAxes(*m_axes) : std::vector<int64_t>(), job.runtime());
            job.expect(checkedAdd(elementCount(item.slice.shape()), elementCount(item.array->shape)));
            item.slice = Slice::all(item.array->shape);
        }
        std::optional<PlaneSpec> layout;
        if (m_tileAxis) {
            m_montage.tileAxis = *m_tileAxis;
            m_montage.magnification = m_magnification.value_or(1);
            item.array = montagePicture(item.array, item.slice, m_montage, job);
            item.slice = Slice::all(item.array->shape);
            layout = PlaneSpec{item.slice.box, 0, 1, 2};
        }
        exportArrays({.items = {item}, .layout = layout, .isCompressed = m_compresses}, m_output, job);
        return conclude(Coverage::of(*array), Verdict::Figures);
    }

private:
    SourceArguments m_source;
    SliceArguments m_slice;
    std::optional<std::string> m_reduction;
    std::optional<std::string> m_axes;
    std::optional<int64_t> m_tileAxis;
    std::optional<int64_t> m_magnification;
    MontageOptions m_montage;
    std::optional<std::string> m_name;
    bool m_compresses = false;
    Location m_output;
};

} // namespace

std::unique_ptr<Command> exportCommand() {
    return std::make_unique<Export>();
}

} // namespace tg::cli
