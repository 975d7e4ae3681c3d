<?xml version="1.0" encoding="UTF-8"?>
<!-- The types that the desktop does not know already, as it does HDF5. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-npy">
    <comment>NumPy array</comment>
    <glob pattern="*.npy"/>
    <magic><match type="string" offset="0" value="\x93NUMPY"/></magic>
  </mime-type>
  <mime-type type="application/x-npz">
    <comment>NumPy archive</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.npz"/>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>safetensors checkpoint</comment>
    <glob pattern="*.safetensors"/>
  </mime-type>
  <mime-type type="application/x-pytorch">
    <comment>PyTorch checkpoint</comment>
    <!-- Low weights, since other programs use these endings too. -->
    <glob pattern="*.pt" weight="40"/>
    <glob pattern="*.pth" weight="40"/>
    <glob pattern="*.ckpt" weight="40"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <glob pattern="*.gguf"/>
    <magic><match type="string" offset="0" value="GGUF"/></magic>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-hpt">
    <comment>Hpt tensors</comment>
    <glob pattern="*.hpt"/>
    <magic><match type="string" offset="0" value="FASTTENSOR"/></magic>
  </mime-type>
  <mime-type type="application/x-mnist-idx">
    <comment>IDX dataset</comment>
    <!-- Not *.idx, which git and subtitles use. -->
    <glob pattern="*idx[1-4]-ubyte"/>
  </mime-type>
  <mime-type type="application/x-tfrecord">
    <comment>TensorFlow records</comment>
    <glob pattern="*.tfrecord"/>
    <glob pattern="*.tfrecords"/>
  </mime-type>
  <mime-type type="application/x-matlab-data">
    <comment>MATLAB data</comment>
    <glob pattern="*.mat" weight="40"/>
    <magic>
      <match type="string" offset="0" value="MATLAB 5.0 MAT-file"/>
      <match type="string" offset="0" value="MATLAB 7.3 MAT-file"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-nifti">
    <comment>NIfTI volume</comment>
    <glob pattern="*.nii"/>
    <glob pattern="*.nii.gz"/>
  </mime-type>
  <mime-type type="application/vnd.apache.parquet">
    <comment>Parquet table</comment>
    <glob pattern="*.parquet"/>
    <magic><match type="string" offset="0" value="PAR1"/></magic>
  </mime-type>
  <mime-type type="application/vnd.apache.arrow.file">
    <comment>Arrow table</comment>
    <glob pattern="*.arrow"/>
    <glob pattern="*.feather"/>
    <magic><match type="string" offset="0" value="ARROW1"/></magic>
  </mime-type>
</mime-info>
