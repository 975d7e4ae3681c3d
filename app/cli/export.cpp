#include "core/export/export.h"

#include "app/cli/source_arguments.h"

namespace tg::cli {
namespace {

class Export final : public Command {
public:
    Description describe() const override {
        return {"export", "Write an array or a slice of it in another format",
                "  tensorglass-cli export model.hpt conv1 -o conv1.npy\n"
                "  tensorglass-cli export train-images-idx3-ubyte.gz --slice=7 -o seven.png"};
    }

    void declare(Arguments& arguments) override {
        std::string extensions;
        for (const Writer* writer : writers())
            extensions += fmt::format(" {}", writer->extension);
        m_source.declare(arguments);
        m_slice.declare(arguments);
        arguments.optional("--as", "NAME", m_name, "The array's name inside OUT (default: its own)");
        arguments.required("-o,--output", "OUT", m_output,
                           "The file to write, ending in one of" + extensions);
    }

    ExitStatus run(Job& job) override {
        const SourcePtr source = m_source.open(job);
        const ArrayPtr array = m_slice.array(*source, job);
        exportArrays({.items = {{m_name.value_or(array->name), array, m_slice.sliceOf(*array)}}}, m_output,
                     job);
        return ExitStatus::Success;
    }

private:
    SourceArguments m_source;
    SliceArguments m_slice;
    std::optional<std::string> m_name;
    std::string m_output;
};

} // namespace

std::unique_ptr<Command> exportCommand() {
    return std::make_unique<Export>();
}

} // namespace tg::cli
