"""A link opens the very run. The command line, which shares no Python with the package, is the judge."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pytest
from programs import COPY, EXAMPLES, bare

import wavestep


@pytest.fixture
def replay(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.delenv("WAVESTEP_URL", raising=False)
    program = os.environ.get("WAVESTEP_BIN") or shutil.which("wavestep") or pytest.skip("needs `wavestep` on PATH")

    def replay(link):
        is_file = str(link).endswith(".wavestep")
        command = [program, "run", link if is_file else "-", "--check", "--json", "--out", tmp_path]
        return json.loads(subprocess.run(command, input=str(link), text=True, capture_output=True, check=False).stdout)

    return replay


def test_a_link_and_a_saved_file_give_the_same_report(replay, tmp_path):
    whole = np.arange(64, dtype=np.uint8)
    with pytest.warns(wavestep.Finding):
        run = bare(COPY.replace("vmcnt(0)", "vmcnt(1)")).run(whole[3:40], whole[9:], 1 / 3, workgroup=32)
    final, whole[:] = whole[3:].tobytes(), 0
    assert run.link().startswith("http://127.0.0.1:8080/#ws=")
    for link in (run.link("https://example.org/wavestep/"), run.save(tmp_path / "run.wavestep")):
        # It would have a `warning` if the machine's state were not the one whose hash is in the link.
        assert replay(link) | {"seconds": 0} == run.report | {"seconds": 0}
        assert (tmp_path / "arg0+arg1.bin").read_bytes() == final


def test_the_link_of_a_fault_has_that_fault(replay):
    matrix = np.ones((48, 80), np.float32)
    with pytest.raises(wavestep.KernelError) as caught:
        wavestep.load(EXAMPLES / "transpose.co").run(matrix, matrix * 0, 48, 80, workgroups=(5, 3), workgroup=(16, 16))
    assert replay(caught.value.run.link()) | {"seconds": 0} == caught.value.run.report | {"seconds": 0}


def test_a_run_that_is_too_large_for_a_link_is_saved(replay, tmp_path):
    source = np.random.default_rng(0).integers(256, size=1 << 20, dtype=np.uint8)
    path = Path(bare(COPY).run(source, np.zeros(4, np.uint8), workgroup=4).link())
    assert (path.parent, replay(path)["status"]) == (tmp_path, "completed")
    assert (tmp_path / "arg1.bin").read_bytes() == source[:4].tobytes()


def test_the_environment_names_the_page(monkeypatch):
    target = np.zeros(4, np.uint8)
    run = bare(COPY).run(np.ones(4, np.uint8), target, workgroup=4)
    monkeypatch.setenv("WAVESTEP_URL", "https://example.org/tool/")
    assert run.link().startswith("https://example.org/tool/#ws=")
    assert run.link("https://example.com/").startswith("https://example.com/#ws=")
    with pytest.raises(AssertionError, match="Open the run: https://example.org/tool/#ws="):
        run.assert_close(target, target + 1)
    monkeypatch.setenv("WAVESTEP_URL", "")
    assert run.link().startswith("http://127.0.0.1:8080/#ws=")


def test_saving_replaces_no_file_of_another_kind(tmp_path):
    with pytest.raises(ValueError, match="does not end in .wavestep"):
        bare("s_endpgm").run().save(tmp_path / "kernel.s")


def test_a_failed_comparison_links_to_the_expected_values(replay):
    source, target = np.arange(6, dtype=np.float16).reshape(2, 3), np.zeros((3, 2), np.float16, order="F")
    run = bare(COPY).run(source, target, workgroup=12)
    expected = source.T + np.array([[0, 0], [0, 0.5], [0.01, 0]])
    run.assert_close(target, source.T)
    run.assert_close(target, expected, atol=0.6)
    with pytest.raises(AssertionError, match="Mismatched elements: 1 / 6") as caught:
        run.assert_close(target, expected, atol=0.1)
    (comparison,) = replay(str(caught.value).split()[-1])["comparisons"]
    assert (comparison["buffer"], comparison["mismatches"], comparison["first"]) == ("arg1", 1, 4)


def test_a_comparison_does_not_round_or_broadcast():
    target = np.zeros(2, np.int64)
    run = bare(COPY).run(np.full(2, 2**60), target, workgroup=16)
    for wrong in (np.full(2, 2**60 + 1), np.full((1, 2), 2**60)):
        with pytest.raises(AssertionError):
            run.assert_close(target, wrong)
