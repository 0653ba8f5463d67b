"""Loading, running, and what a run tells."""

import pickle
import signal
import sys
import threading
import warnings

import numpy as np
import pytest
from programs import COPY, EXAMPLES, bare

import wavestep

UNWAITED = COPY.replace("vmcnt(0)", "vmcnt(1)")


def test_a_program_loads_from_a_path_from_bytes_and_from_text(tmp_path):
    (tmp_path / "wait.inc").write_text("s_nop N\n")
    (tmp_path / "my kernel.s").write_bytes(b'\xef\xbb\xbf.include "wait.inc"\r\ns_endpgm\r\n')
    path = EXAMPLES / "reduction.co"
    for source in (path, str(path), path.read_bytes(), bytearray(path.read_bytes())):
        assert wavestep.load(source).kernels == ["partial_sums", "total"]
    included = wavestep.load(str(tmp_path / "my kernel.s"), target="gfx1100", wave=64, symbols={"N": 3})
    assert (included.target, included.wave, included.run().instructions) == ("gfx1100", 64, 2)
    assert bare("bf810000").run().instructions == 1


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        ("missing.hsaco", {}, FileNotFoundError, "missing.hsaco"),
        ("build/missing", {}, FileNotFoundError, "missing"),
        ("s_endpgm", {}, ValueError, "target="),
        ("s_endpgm", {"target": "gfx94"}, ValueError, "gfx94"),
        ("s_nop 0\nv_mob_b32 v0, 1", {"target": "gfx942"}, ValueError, r"(?s)line 2: .*v_mov_b32"),
        (EXAMPLES / "reduction.co", {"entry": "sum"}, ValueError, "partial_sums"),
        (7, {}, TypeError, "not from int"),
    ],
)
def test_bad_input_says_what_is_wrong(source, options, error, message):
    with pytest.raises(error, match=message):
        wavestep.load(source, **options)


def test_kernels_of_one_object_are_chosen_by_name_and_print(capsys):
    program = wavestep.load(EXAMPLES / "reduction.co")
    values, sums, result = np.arange(256, dtype=np.float32), np.zeros(2, np.float32), np.zeros(1, np.float32)
    with pytest.raises(ValueError, match="2 kernels: choose one with `entry=`, from partial_sums, total"):
        program.run(values, sums)
    program["partial_sums"].run(values, sums, workgroups=2, workgroup=128)
    run = program.run(sums, result, 2, entry="total", workgroup=1)
    assert (result[0], run.output) == (values.sum(), "total: 32640.0\n")
    assert capsys.readouterr().out == "workgroup 0: 8128.0\nworkgroup 1: 24512.0\ntotal: 32640.0\n"
    assert repr(run).startswith(f"<Run of total on {program.target}: completed after ")


def test_a_finding_is_a_warning_at_the_callers_line():
    source, target = np.ones(4, np.uint8), np.zeros(4, np.uint8)
    with pytest.warns(wavestep.Finding) as caught:
        run, line = bare(UNWAITED).run(source, target, workgroup=4), sys._getframe().f_lineno
    (finding,) = run.findings
    assert [(it.message, it.filename, it.lineno) for it in caught] == [(finding, __file__, line)]
    assert (finding.kind, finding.line, finding.other_line) == ("missing_wait", 6, 4)
    assert finding.cure == ["s_waitcnt vmcnt(0)"]
    assert str(finding).endswith("    6 | global_store_byte v0, v1, s[6:7]")
    assert {key: getattr(finding, key) for key in run.report.findings[0]} == run.report.findings[0]
    assert str(pickle.loads(pickle.dumps(finding))) == str(finding)
    assert "missing_wait" in repr(run) and "missing_wait" in str(run)


def test_checks_can_be_left_out():
    run = bare(UNWAITED).run(np.ones(4, np.uint8), np.zeros(4, np.uint8), workgroup=4, check=False)
    assert (run.findings, repr(run).endswith("not checked>")) == ([], True)


def test_a_finding_that_is_made_an_error_comes_after_the_results_and_hides_no_fault():
    target = np.zeros(4, np.uint8)
    with warnings.catch_warnings(action="error"):
        with pytest.raises(wavestep.Finding):
            bare(UNWAITED).run(np.ones(4, np.uint8), target, workgroup=4)
        with pytest.raises(wavestep.KernelError, match="missing_wait"):
            bare(UNWAITED.replace("s_endpgm", "s_trap 2")).run(target, target, workgroup=4)
    assert target.all()


def test_a_fault_has_its_source_line_and_its_run_and_changes_no_array():
    matrix, out = np.arange(48 * 80, dtype=np.float32).reshape(48, 80), np.zeros((80, 48), np.float32)
    with pytest.raises(wavestep.KernelError, match=r"transpose.hip:40: .*buffer `out`") as caught:
        wavestep.load(EXAMPLES / "transpose.co").run(matrix, out, 48, 80, workgroups=(5, 3), workgroup=(16, 16))
    error = caught.value
    assert (error.source_line.line, error.source_line.text) == (40, "out[target] = tile[x][y];")
    assert (error.run.status, error.message) == ("halted", error.run.report.message)
    assert (error.run.buffers["out"][0, 1], out.any()) == (matrix[1, 0], False)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


def test_an_endless_loop_meets_the_limit():
    with pytest.raises(wavestep.KernelError, match="line 2") as caught:
        bare("s_nop 0\nagain: s_branch again").run(max_instructions=1000)
    assert (caught.value.run.status, caught.value.run.instructions) == ("limit", 1000)


@pytest.mark.parametrize("check", [False, True])
def test_other_threads_run_meanwhile_and_ctrl_c_changes_no_array(check):
    """The kernel never ends, and the signal comes from a thread that has seen this one inside the extension."""
    program, target = bare(COPY.replace("s_endpgm", "again: s_branch again")), np.zeros(4, np.uint8)
    has_started = threading.Event()

    def interrupt():
        has_started.wait()
        while sys._current_frames()[threading.main_thread().ident] is not caller[0]:
            pass
        signal.raise_signal(signal.SIGINT)

    def notice(frame, event, function):
        if event == "c_call" and function.__qualname__ == "Job.run":
            caller.append(frame)
            has_started.set()

    caller, thread = [], threading.Thread(target=interrupt, daemon=True)
    # A shell starts a background job with this signal ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            sys.setprofile(notice)
            program.run(np.ones(4, np.uint8), target, workgroup=4, max_instructions=2**63, check=check)
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, handler)
    thread.join()
    assert not target.any()


def test_the_profile_is_of_the_data_that_the_run_started_with():
    """Lanes that are 128 bytes apart meet in one of 32 banks, in both halves of the wave."""
    code = """
        v_mov_b32 v1, 0
        global_load_dword v2, v1, s[8:9]
        s_waitcnt vmcnt(0)
        global_store_dword v1, v1, s[8:9]
        v_mul_u32_u24 v2, v0, v2
        ds_write_b32 v2, v0"""
    runs = [bare(code).run(registers={"s[8:9]": np.array([pitch], np.int32)}) for pitch in (128, 132)]
    assert [run.profile.totals.lds_conflict_cycles for run in runs] == [62, 0]
    profile = runs[0].profile
    assert (profile.instructions[-1].line, profile.totals.runs) == (7, runs[0].instructions)
    assert "32-way bank conflict" in str(profile) and "lds_conflict_cycles=62" in repr(profile)
