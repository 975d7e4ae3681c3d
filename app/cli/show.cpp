#include "app/cli/source_arguments.h"
#include "app/cli/terminal.h"
#include "core/analysis/array_text.h"

namespace tg::cli {
namespace {

class Show final : public Command {
public:
    Description describe() const override {
        return {"show", "Print values, abbreviated as NumPy does",
                "  tensorglass-cli show labels.npy\n  tensorglass-cli show model.hpt conv1 --slice='0, ::-1, "
                ":4'"};
    }

    void declare(Arguments& arguments) override {
        m_source.declare(arguments);
        m_slice.declare(arguments);
    }

    ExitStatus run(Job& job) override {
        const SourcePtr source = m_source.open(job);
        const ArrayPtr array = m_slice.array(*source, job);
        printLine(abbreviatedText(*array, m_slice.sliceOf(*array), job));
        return ExitStatus::Success;
    }

private:
    SourceArguments m_source;
    SliceArguments m_slice;
};

} // namespace

std::unique_ptr<Command> showCommand() {
    return std::make_unique<Show>();
}

} // namespace tg::cli
