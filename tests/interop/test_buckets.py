"""s3:// and gs:// on a real S3 server, SeaweedFS, which runs on loopback and checks every signature."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import zarr
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session
from support import FIXTURES, cli, cli_json

pytestmark = pytest.mark.skipif(
    not shutil.which("weed"), reason="needs SeaweedFS, which ./dev interop fetches"
)

KEY, SECRET = "reader", "s3cret/with+signs"
IDENTITIES = [
    {"name": "owner", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]},
    {"name": "anonymous", "actions": ["Read:public", "List:public"]},
]


@dataclass
class Server:
    endpoint: str

    def __post_init__(self) -> None:
        # With keys, a region and its defaults given, botocore looks nowhere else for them.
        config = Config(defaults_mode="legacy", proxies={}, retries={"max_attempts": 0})
        self.client = Session().create_client(
            "s3",
            region_name="us-east-1",
            endpoint_url=self.endpoint,
            aws_access_key_id=KEY,
            aws_secret_access_key=SECRET,
            config=config,
        )

    def upload(self, folder: Path, prefix: str, bucket: str = "private") -> None:
        for path in folder.rglob("*"):
            if path.is_file():
                key = f"{prefix}/{path.relative_to(folder)}"
                self.client.put_object(Bucket=bucket, Key=key, Body=path.read_bytes())


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    folder = tmp_path_factory.mktemp("weed")
    (folder / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    with ExitStack() as held:
        ports = {
            name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in names
        }
    command = ["weed", "server", "-s3", "-dir=.", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += ["-volume.max=100", "-volume.minFreeSpace=0", "-master.volumeSizeLimitMB=64"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    log = folder / "log"
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with (
        log.open("w") as out,
        subprocess.Popen(command, cwd=folder, env=environment, stdout=out, stderr=out) as weed,
    ):
        try:
            running = Server(f"http://127.0.0.1:{ports['s3.port']}")
            deadline = time.monotonic() + 120
            while True:
                try:
                    running.client.create_bucket(Bucket="private")
                    break
                except (BotoCoreError, ClientError):
                    assert weed.poll() is None, log.read_text()
                    assert time.monotonic() < deadline, log.read_text()
                    time.sleep(0.5)
            running.client.create_bucket(Bucket="public")
            yield running
        finally:
            weed.kill()


@pytest.fixture(autouse=True)
def _settings(
    server: Server, monkeypatch: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory
) -> None:
    for name in list(os.environ):
        if name.startswith(("AWS_", "GS_", "CLOUDSDK_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.endpoint)
    monkeypatch.setenv("STORAGE_EMULATOR_HOST", server.endpoint)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEY)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", SECRET)


def exported(tmp_path: Path, *arguments: object) -> np.ndarray:
    (tmp_path / "out.npy").unlink(missing_ok=True)
    cli("export", *arguments, "-o", tmp_path / "out.npy")
    return np.load(tmp_path / "out.npy")


@pytest.mark.parametrize("scheme", ["s3", "gs"])
@pytest.mark.parametrize("name", ["a b", "a+b", "größe 大", "k=v&x,y;z", "100%20", "it's (a) *~!@:$#"])
def test_any_name_is_signed_and_listed(
    server: Server, tmp_path: Path, rng: np.random.Generator, scheme: str, name: str
) -> None:
    values = rng.random((300, 100))
    np.save(tmp_path / f"{name}.npy", values)
    server.upload(tmp_path, f"{scheme}/{name}")
    folder = f"{scheme}://private/{scheme}/{name}"
    np.testing.assert_array_equal(exported(tmp_path, f"{folder}/{name}.npy", "--slice=200:"), values[200:])
    np.testing.assert_array_equal(exported(tmp_path, folder, name), values)


@pytest.mark.parametrize(
    "name", ["shards/safetensors", "table_shards/hub", "zarr/sharded", "picture_folder/classes"]
)
def test_a_folder_is_what_it_is_on_disk(server: Server, name: str) -> None:
    server.upload(FIXTURES / name, name)
    assert cli_json("stats", f"s3://private/{name}")["arrays"] == cli_json("stats", FIXTURES / name)["arrays"]


def test_a_zarr_array_with_absent_chunks_and_two_pages(server: Server, tmp_path: Path) -> None:
    array = zarr.create_array(tmp_path / "z", shape=(1500,), chunks=(1,), dtype="int16", fill_value=-1)
    array[:1010] = np.arange(1010)
    server.upload(tmp_path / "z", "a b+.zarr")
    np.testing.assert_array_equal(exported(tmp_path, "s3://private/a b+.zarr"), array[:])


def test_partitions_are_joined(server: Server, tmp_path: Path) -> None:
    pd.DataFrame({"day": [1, 1, 2], "loss": [0.5, 0.25, 0.125]}).to_parquet(
        tmp_path / "t", partition_cols=["day"]
    )
    server.upload(tmp_path / "t", "table")
    expected = pd.read_parquet(tmp_path / "t")["loss"]
    np.testing.assert_array_equal(exported(tmp_path, "s3://private/table/", "loss"), expected)


def test_keys_are_enforced_and_never_printed(
    server: Server, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    np.save(tmp_path / "a.npy", np.arange(5))
    for bucket in ("private", "public"):
        server.upload(tmp_path, "keys", bucket)
    assert "no such bucket" in cli("ls", "s3://absent/keys", status=2).stderr
    assert "no such file or folder" in cli("ls", "s3://private/key", status=2).stderr
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "s3cret-of-another")
    refusal = cli("ls", "s3://private/keys", status=2).stderr
    assert "the secret does not belong" in refusal
    assert "s3cret" not in refusal

    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    assert "denied without credentials" in cli("ls", "s3://private/keys/a.npy", status=2).stderr
    np.testing.assert_array_equal(exported(tmp_path, "s3://public/keys"), np.arange(5))

    (tmp_path / "keys").write_text(f"[lab]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    monkeypatch.setenv("AWS_PROFILE", "lab")
    np.testing.assert_array_equal(exported(tmp_path, "s3://private/keys"), np.arange(5))


def test_the_python_package_opens_a_bucket(server: Server, tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", np.arange(5))
    server.upload(tmp_path, "python")
    script = "import tensorglass as tg; print(tg.open('s3://private/python')['a'][1:].sum())"
    package = Path(os.environ["TENSORGLASS_CLI"]).parents[1] / "python"
    environment = os.environ | {"PYTHONPATH": str(package)}
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, timeout=120).strip() == b"10"
    )
