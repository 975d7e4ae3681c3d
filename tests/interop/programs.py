"""Models that are saved with their code: by torch.export, TorchScript and torch.package."""

import io
import zipfile
from pathlib import Path

import torch
from torch.export.pt2_archive._package import package_pt2
from torch.export.pt2_archive._package_weights import TensorProperties, Weights

# PyTorch no longer has public names for these, but its older files are everywhere.
from torch.jit._freeze import freeze
from torch.jit._script import script
from torch.jit._trace import trace
from torch.package import PackageExporter

SAMPLE = torch.tensor([[1.0, 2.0, 3.0]])
Arrays = dict[str, torch.Tensor]


class Model(torch.nn.Module):
    def __init__(self, seed: int = 5) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.layer = torch.nn.Linear(3, 2)
        flat = torch.randn(12).half()
        self.register_buffer("flat", flat)
        self.register_buffer("view", flat[3:].view(3, 3).T[:2, 1])
        self.register_buffer("passing", torch.arange(2), persistent=False)
        self.constant = torch.randn(2).double()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.layer(x) + self.view + self.passing + self.constant + self.flat.sum()


def saved(value: object) -> bytes:
    buffer = io.BytesIO()
    torch.save(value, buffer)
    return buffer.getvalue()


def program(seed: int = 5) -> tuple[torch.export.ExportedProgram, Arrays]:
    exported = torch.export.export(Model(seed), (SAMPLE,))
    for node in exported.graph.nodes:  # They hold this file's path.
        node.meta.pop("stack_trace", None)
    return exported, {**exported.state_dict, **exported.constants, "sample_inputs/0/0": SAMPLE}


def save_exported(path: Path) -> Arrays:
    exported, arrays = program()
    torch.export.save(exported, path, extra_files={"notes.txt": "a note"})
    return arrays


def save_two_programs(path: Path) -> Arrays:
    programs = {"decoder": program(6), "encoder": program(7)}
    package_pt2(path, exported_programs={name: pair[0] for name, pair in programs.items()})
    return {f"{name}/{key}": value for name, pair in programs.items() for key, value in pair[1].items()}


def save_older_export(path: Path, members: list[str]) -> Arrays:
    """`members` names the graph, the weights, the constants, the inputs, and then markers."""
    exported, arrays = program()
    contents = [b"{}", saved(exported.state_dict), saved(exported.constants), saved(exported.example_inputs)]
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in zip(members, [*contents, b"8.2", b"pt2"], strict=False):
            archive.writestr(zipfile.ZipInfo(name), content)
    return arrays


def save_export_2_7(path: Path) -> Arrays:
    stems = ["exported_program.json", "state_dict.pt", "constants.pt", "example_inputs.pt"]
    return save_older_export(path, [*(f"serialized_{stem}" for stem in stems), "version"])


def save_export_2_8(path: Path) -> Arrays:
    data = [f"data/{kind}/model.pt" for kind in ("weights", "constants", "sample_inputs")]
    return save_older_export(
        path, [f"m/{name}" for name in ("models/model.json", *data, ".data/version", "archive_format")]
    )


def save_compiled(path: Path, weights_on_disk: bool = True) -> Arrays:
    """As AOTInductor packs a model, with a stand-in for the library that it takes minutes to compile."""
    library = path.with_name("model.wrapper.so")
    library.write_bytes(b"\x7fELF" + bytes(60))
    model = Model()
    arrays = {"flat": model.flat, "view": model.view, "weight": model.layer.weight.detach()}
    weights = Weights({name: (tensor, TensorProperties(tensor)) for name, tensor in arrays.items()})
    package_pt2(path, aoti_files=[str(library), *([weights] if weights_on_disk else [])])
    library.unlink()
    return arrays if weights_on_disk else {}


def constants_of(module: torch.jit.ScriptModule) -> Arrays:
    return {f"CONSTANTS.{name}": value for name, value in module.code_with_constants[1].const_mapping.items()}


def save_frozen(path: Path) -> Arrays:
    frozen = freeze(trace(Model().eval(), SAMPLE))
    frozen.save(str(path), _extra_files={"notes.txt": "a note", "stats.pt": saved({"mean": SAMPLE})})
    return constants_of(frozen) | {"extra/stats.pt/mean": SAMPLE}


def save_mobile(path: Path) -> Arrays:
    model = Model().eval()
    traced = trace(model, SAMPLE)
    traced._save_for_lite_interpreter(str(path), _save_mobile_debug_info=True)
    return {**dict(model.named_buffers()), **dict(model.named_parameters())} | constants_of(traced)


def save_quantised_script(path: Path) -> Arrays:
    model = torch.ao.quantization.quantize_dynamic(torch.nn.Sequential(Model().layer), {torch.nn.Linear})
    script(model).save(str(path))
    return {
        "0._packed_params._packed_params.0": model[0].weight(),
        "0._packed_params._packed_params.1": model[0].bias(),
    }


def save_package(path: Path) -> Arrays:
    layer = Model().layer
    with PackageExporter(str(path)) as exporter:
        exporter.extern("**")
        exporter.save_pickle("model", "model.pkl", layer)
        exporter.save_pickle("data", "sample", SAMPLE)
        exporter.save_text("model", "notes.txt", "a note")
    return {f"model/model.pkl/{name}": value for name, value in layer.state_dict().items()} | {
        "data/sample": SAMPLE
    }


SAVERS = {
    "exported.pt2": save_exported,
    "two_programs.pt2": save_two_programs,
    "export_2_7.pt2": save_export_2_7,
    "export_2_8.pt2": save_export_2_8,
    "compiled.pt2": save_compiled,
    "frozen.pt": save_frozen,
    "mobile.ptl": save_mobile,
    "quantised_script.pt": save_quantised_script,
    "package.pt": save_package,
}
