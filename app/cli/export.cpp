#include "core/export/export.h"

#include "app/cli/coverage_report.h"
#include "app/cli/source_arguments.h"
#include "core/analysis/derive/reduction.h"
#include "core/export/picture_files.h"
#include "core/formats/csv/csv.h"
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
            "  tensorglass-cli export train.parquet image --slice=:100 --original -o first/\n"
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
        arguments.flag("--original", m_keepsOriginals,
                       "Copy the files of encoded pictures: one to OUT, or several into the folder OUT");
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
        printWarnings(*source, job);
        if (m_keepsOriginals || isNamedAsPictureFile(m_output.text()))
            return exportOriginals(*source, job);
        chooseForTarget(*source, job);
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
    /// A PNG shows a picture as it is seen, and a target that has tables gets the file's, not its matrix.
    void chooseForTarget(const Source& source, Job& job) {
        const Writer* writer = schemeOf(m_output) ? nullptr : &writerFor(m_output);
        m_slice.form = writer == &pngWriter ? PictureForm::Upright : PictureForm::Stored;
        const std::vector<ArrayPtr> derived = source.derivedArrays(job);
        if (!writer || m_slice.name || m_slice.shape || m_reduction || derived.empty())
            return;
        const auto table = std::ranges::find_if(derived, &Array::table);
        if (writer == &pngWriter && table == derived.end() && derived.front()->origin.files.empty())
            m_slice.name = derived.front()->name;
        // Columns that have only numbers for names need no header.
        if (writer->takesCells && table != derived.end() &&
            (writer != &csvWriter || (*table)->table()->columns.empty() ||
             (*table)->table()->columns.front().name != "0"))
            m_slice.name = (*table)->name;
    }

    ExitStatus exportOriginals(const Source& source, Job& job) const {
        if (m_reduction || m_tileAxis || m_slice.shape || m_slice.sparsePart || m_name || m_compresses ||
            schemeOf(m_output))
            fail(ErrorKind::Usage, "the original files of pictures take only --slice, and a path as OUT");
        const ArrayPtr array = m_slice.name ? source.require(*m_slice.name, job) : source.firstUseful(job);
        if (!array || !array->pictures())
            fail(ErrorKind::Usage, "{} is for an array of encoded pictures, whose files it copies; {}",
                 m_keepsOriginals ? "--original" : "a name such as " + inQuotes(m_output.text()),
                 "other arrays can be drawn as .png");
        if (!m_slice.name && std::ranges::count_if(source.allArrays(job), &Array::pictures) > 1)
            source.onlyArray(job); // It asks for a name.
        const Slice slice = m_slice.sliceOf(*array);
        std::vector<int64_t> indices(slice.box[0].count);
        for (int64_t i = 0; int64_t & index : indices)
            index = slice.box[0].at(i++);
        if (slice.dropped[0])
            exportPictureFile(*array, indices.front(), m_output.withSecrets(), job);
        else if (m_keepsOriginals)
            exportPictureFiles(*array, indices, m_output.withSecrets(), job);
        else
            fail(ErrorKind::Usage,
                 "choose one picture with --slice, or write all to a folder with --original");
        return conclude(Coverage::of(*array), Verdict::Figures);
    }

    SourceArguments m_source;
    SliceArguments m_slice;
    std::optional<std::string> m_reduction;
    std::optional<std::string> m_axes;
    std::optional<int64_t> m_tileAxis;
    std::optional<int64_t> m_magnification;
    MontageOptions m_montage;
    std::optional<std::string> m_name;
    bool m_compresses = false;
    bool m_keepsOriginals = false;
    Location m_output;
};

} // namespace

std::unique_ptr<Command> exportCommand() {
    return std::make_unique<Export>();
}

} // namespace tg::cli
