"""MAT 7.3 files from hdf5storage, with what only MATLAB writes added through h5py."""

import tempfile
from pathlib import Path

import h5py
import hdf5storage
import numpy as np
import scipy.io
import scipy.sparse
from science_samples import as_scipy_reads


def as_version_5(variables: dict) -> dict:
    """What SciPy reads back after saving the same variables, under our names."""
    with tempfile.TemporaryDirectory() as folder:
        scipy.io.savemat(Path(folder, "x.mat"), variables)
        return as_scipy_reads(Path(folder, "x.mat"))


def mark(target, class_name: str, **marks):
    target.attrs["MATLAB_class"] = np.bytes_(class_name)
    for name, value in marks.items():
        target.attrs[f"MATLAB_{name}"] = value
    return target


def put(group: h5py.Group, name: str, class_name: str, values, **options) -> h5py.Dataset:
    return mark(group.create_dataset(name, data=np.asarray(values).T, **options), class_name)


def put_cell(group: h5py.Group, name: str, references: list) -> h5py.Dataset:
    return put(group, name, "cell", np.array([references], h5py.ref_dtype))


def as_records(real: np.ndarray, imaginary: np.ndarray) -> np.ndarray:
    return np.rec.fromarrays([real, imaginary], names="real,imag")


def put_sparse(file: h5py.Group, name: str, matrix) -> None:
    matrix = scipy.sparse.csc_array(matrix)
    is_logical = matrix.dtype == bool
    group = mark(
        file.create_group(name), "logical" if is_logical else "double", sparse=np.uint64(matrix.shape[0])
    )
    group["jc"] = matrix.indptr.astype("uint64")
    if matrix.nnz:
        values = matrix.data.astype("uint8") if is_logical else matrix.data
        group["data"] = as_records(values.real, values.imag) if values.dtype.kind == "c" else values
        group["ir"] = matrix.indices.astype("uint64")


def write_mat73(path: Path, variables: dict, **options) -> Path:
    """hdf5storage has no sparse matrices, and joins the rows of a char array into one."""
    own = {
        name: value
        for name, value in variables.items()
        if scipy.sparse.issparse(value) or (isinstance(value, np.ndarray) and value.dtype.kind == "U")
    }
    usual = {name: value for name, value in variables.items() if name not in own}
    settings = hdf5storage.Options(**({"store_python_metadata": False} | options))
    hdf5storage.writes(usual, filename=str(path), truncate_existing=True, options=settings)
    with h5py.File(path, "r+") as file:
        for name, value in own.items():
            if scipy.sparse.issparse(value):
                put_sparse(file, name, value)
            else:
                put(file, name, "char", value[:, None].view("uint32").astype("uint16"))
    return path
