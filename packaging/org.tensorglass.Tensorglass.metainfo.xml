<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.tensorglass.Tensorglass</id>
  <name>Tensorglass</name>
  <summary>Explore tensors and datasets</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Drop a file on the window, browse its arrays, see any slice at once as a heatmap, image, montage,
      line or table, and export what you selected. Tensorglass reads only what the screen needs, so a
      file may be far larger than memory.
    </p>
    <ul>
      <li>Reads safetensors, PyTorch, GGUF, ONNX, HDF5, NetCDF, Zarr, NumPy, MATLAB, TIFF, NIfTI, Hpt, IDX, twml and TFRecord files</li>
      <li>Opens pictures, Parquet, Arrow, CSV, JSON Lines, WebDataset, CIFAR and pickles as they lie</li>
      <li>Reads from a folder, a zip, a tar, a URL or a Vineyard store</li>
      <li>Finds NaNs, compares checkpoints and audits datasets</li>
      <li>Has a command line for scripts</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.tensorglass.Tensorglass.desktop</launchable>
  <provides>
    <binary>tensorglass</binary>
    <binary>tensorglass-cli</binary>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
