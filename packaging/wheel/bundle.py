"""Makes a wheel of a finished build that needs only glibc. The build's libraries must be Debian's."""

import argparse
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MOST_BYTES = 100_000_000
# Without those for OpenGL, which would load the system's drivers beside our libstdc++.
PLUGINS = (
    "platforminputcontexts/libcomposeplatforminputcontextplugin.so",
    "platforminputcontexts/libibusplatforminputcontextplugin.so",
    "platforms/libqoffscreen.so",
    "platforms/libqwayland-generic.so",
    "platforms/libqxcb.so",
    "wayland-shell-integration/libxdg-shell.so",
)
FONTS = [
    Path(f"/usr/share/fonts/truetype/dejavu/DejaVu{face}.ttf")
    for face in ("Sans", "Sans-Bold", "SansMono", "SansMono-Bold")
]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout


def copy(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(source, target)


def libraries_of(files: Iterable[Path]) -> dict[str, Path]:
    """All that the files link to, directly or not, by the name that the loader looks for."""
    listing = run("env", "--unset=LD_LIBRARY_PATH", "--unset=LD_PRELOAD", "ldd", *files)
    if missing := re.findall(r"(\S+) => not found", listing):
        sys.exit(f"These libraries are missing: {', '.join(missing)}")
    glibc = {Path(line).name for line in run("dpkg-query", "--listfiles", "libc6").splitlines()}
    found = re.findall(r"(\S+) => (.+) \(0x", listing)
    return {name: Path(path).resolve() for name, path in found if name not in glibc}


def packages_of(files: Iterable[Path]) -> set[str]:
    """Fails for a file that no package owns, since its licence would be unknown."""
    # dpkg knows some files of /usr/lib as in /lib.
    patterns = ["*" + str(file).removeprefix("/usr") for file in files]
    return {line.partition(":")[0] for line in run("dpkg-query", "--search", *patterns).splitlines()}


def add_licences(folder: Path, packages: set[str]) -> None:
    for package in packages:
        copy(Path("/usr/share/doc", package, "copyright"), folder / package / "copyright")
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    sources = run("dpkg-query", "-Wf", r"${Package}: ${source:Package} ${source:Version}\n", *packages)
    (folder / "README").write_text(
        "This wheel holds files or code of the Debian packages below. Each folder has a package's licence,\n"
        "and common-licenses has the texts that those refer to. After each name come the name and\n"
        "version of its source, which is at https://snapshot.debian.org/package/NAME/VERSION/.\n\n" + sources
    )


def bundle(prefix: Path, build: Path, compiled_in: list[str]) -> list[Path]:
    """Adds what the installed programs need, and gives every file that has machine code."""
    lib = prefix / "lib"
    programs = [*prefix.glob("bin/*"), *prefix.glob("libexec/tensorglass/*")]
    plugin_folder, *lazy = map(Path, (build / "packaging/loaded.txt").read_text().splitlines())
    plugins = [plugin_folder / name for name in PLUGINS]
    # Qt loads this one itself, for the desktop's pointers.
    lazy.append(Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "libXcursor.so.1"))
    libraries = libraries_of(programs + plugins + lazy) | {file.name: file.resolve() for file in lazy}

    loaded = [copy(file, lib / name) for name, file in libraries.items()]
    loaded += [copy(plugin_folder / name, lib / "plugins" / name) for name in PLUGINS]
    shutil.rmtree(lib / "tensorglass")  # Apache Arrow now lies with the others.
    # A program's DT_RPATH comes before LD_LIBRARY_PATH, and serves each library that has no path of its own.
    for file in loaded:
        if run("patchelf", "--print-rpath", file).strip():
            run("patchelf", "--remove-rpath", file)
    for file in programs:
        to_prefix = "../" * (len(file.relative_to(prefix).parts) - 1)
        run("patchelf", "--remove-rpath", file)
        run("patchelf", "--force-rpath", "--set-rpath", f"$ORIGIN/{to_prefix}lib", file)

    copy(HERE / "qt.conf", prefix / "bin/qt.conf")
    for file in (*FONTS, HERE / "fonts.conf"):
        copy(file, prefix / "share/tensorglass/fonts" / file.name)
    from_debian = [file for file in libraries.values() if prefix not in file.parents] + plugins + FONTS
    add_licences(prefix / "share/doc/tensorglass/debian", packages_of(from_debian) | set(compiled_in))
    return programs + loaded


def platform_tag(files: list[Path]) -> str:
    """By the latest version of glibc that any of them asks for."""
    needs = run("readelf", "--version-info", "--wide", *files)
    minor = max(map(int, re.findall(r"Name: GLIBC_2\.(\d+)", needs)))
    return f"manylinux_2_{minor}_{sysconfig.get_platform().removeprefix('linux-')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("out", type=Path, help="the folder for the wheel")
    parser.add_argument("packages", nargs="+", help="those whose headers or static libraries the build used")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder).resolve()
        prefix = work / "programs"
        run("cmake", "--install", arguments.build, "--prefix", prefix, "--component", "programs", "--strip")
        tag = platform_tag(bundle(prefix, arguments.build, arguments.packages))

        # The backend makes the Python half and the metadata, just as for `pip install`.
        settings = ("wheel.cmake=false", "wheel.platlib=true", f"wheel.tags=py3-none-{tag}")
        options = [f"--config-settings={setting}" for setting in settings]
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", work, *options, ROOT)
        run(sys.executable, "-m", "wheel", "unpack", "--dest", work, *work.glob("*.whl"))
        (tree,) = work.glob("tensorglass-*/")
        prefix.rename(tree / "tensorglass/_programs")
        (packed := work / "packed").mkdir()
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", packed, tree)

        (wheel,) = packed.iterdir()
        if (size := wheel.stat().st_size) >= MOST_BYTES:
            sys.exit(f"The wheel has {size:,} bytes, which is not under {MOST_BYTES:,}")
        for old in arguments.out.glob("*.whl"):
            old.unlink()
        copy(wheel, arguments.out / wheel.name)


if __name__ == "__main__":
    main()
