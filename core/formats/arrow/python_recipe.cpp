#include "core/formats/arrow/python_recipe.h"

#include "core/formats/support/python_loader.h"

namespace tg::columnar {
namespace {

struct ColumnRecipe {
    Container container;
    std::vector<std::string> path;
    size_t depth = 0;
    bool isTensor = false;

    bool operator()(PythonLoader& loader) const {
        PythonScript& script = loader.script;
        const std::string file = loader.file().open(script, PythonFile::Need::Seeking);
        const std::string top = pythonString(path[0]);
        script.import(container == Container::Parquet ? "pyarrow.parquet" : "pyarrow.ipc");
        if (container == Container::Parquet)
            script.add(fmt::format("table = pyarrow.parquet.ParquetFile({}).read([{}])", file, top));
        else
            script.add(fmt::format("table = pyarrow.ipc.open_{}({}).read_all()",
                                   container == Container::IpcFile ? "file" : "stream", file));
        std::string column = fmt::format("table[{}].combine_chunks()", top);
        for (size_t i = 1; i < path.size(); ++i)
            column += fmt::format(".field({})", pythonString(path[i]));
        for (size_t level = 0; level < depth && !isTensor; ++level)
            column += ".flatten()";
        column += isTensor ? ".to_numpy_ndarray()" : ".to_numpy(zero_copy_only=False)";
        return loader.finish(depth > 0 && !isTensor ? column + ".reshape" + formatShape(loader.array.shape)
                                                    : column);
    }
};

} // namespace

PythonRecipe pyarrowRecipe(const ColumnPlan& plan, const Array& array) {
    const Column& column = plan.stored->column;
    // pyarrow does not undo every permutation rightly.
    const bool isTensor = plan.annotation.tensorShape && plan.annotation.permutation.empty() &&
                          column.lengths.size() == 1 && column.dtype != DType::Bool &&
                          dtypeKind(column.dtype) < DTypeKind::Time;
    // The path does not say where its lists lie among its structs. The unit of a time may be our own choice.
    const bool isPlain = column.meaning == Meaning::Plain && dtypeKind(column.dtype) < DTypeKind::Time &&
                         !column.isDictionary && (column.extension.empty() || isTensor) &&
                         (column.path.size() == 1 || column.lengths.empty());
    if (!isPlain || !array.isRegular() || plan.form != ColumnPlan::Form::Regular || array.shape[0] == 0)
        return {};
    return ColumnRecipe{plan.stored->file().served.container(), column.path, column.lengths.size(), isTensor};
}

} // namespace tg::columnar
