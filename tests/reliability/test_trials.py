"""Brief runs of what scripts/stress runs at length. Each trial raises if the store breaks a promise."""

import tracemalloc
from random import Random

import pytest

from scripts.trials import faults
from scripts.trials.churn import churn
from scripts.trials.command import main
from scripts.trials.crowds import contention, creators
from scripts.trials.damage import damage
from scripts.trials.decoders import fuzz_decoders
from scripts.trials.followed import followed
from scripts.trials.fuzz import fuzz_filters
from scripts.trials.kills import kills
from scripts.trials.model import TrialError
from scripts.trials.writes import KINDS, filled, small_log
from tfidf_store import Store
from tfidf_store.database import database
from tfidf_store.thresholds import THRESHOLDS


def test_kill_9_loses_no_acknowledged_write(tmp_path):
    assert kills(tmp_path, rounds=15, ids=90)["acknowledged writes, all there"] > 0


@pytest.mark.parametrize("fault", faults.FAULTS)
@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_at_any_statement_changes_nothing(path, kind, fault):
    assert faults.break_each_statement(path, kind, "own file", fault, ids=45) >= 5


@pytest.mark.parametrize("scope", ["transaction", "app's transaction"])
@pytest.mark.parametrize(("kind", "fault"), [("add", "failure"), ("transaction", "interrupt")])
def test_a_fault_spares_the_rest_of_the_transaction(path, kind, fault, scope):
    assert faults.break_each_statement(path, kind, scope, fault, ids=45) >= 5


@pytest.mark.parametrize("kind", KINDS)
def test_a_disk_that_fills_during_the_commit_changes_nothing(path, kind):
    assert faults.fill_the_disk(path, kind, "file size", ids=45) >= 1


def test_a_disk_that_fills_during_a_statement_changes_nothing(path):
    assert faults.fill_the_disk(path, "bulk load", "max_page_count", ids=600) >= 2


def test_writers_and_readers_share_a_file(tmp_path):
    with small_log():
        contention(tmp_path, seconds=0, least_turns=8)


def test_racing_creators_all_succeed(tmp_path):
    creators(tmp_path, processes=16, rounds=2)


def test_replacements_need_no_more_room(tmp_path, monkeypatch):
    monkeypatch.setattr(THRESHOLDS, "kept_log_entries", 50)
    tracemalloc.start()
    try:
        with small_log():
            churn(
                tmp_path,
                replacements=2000,
                ids=100,
                batch=40,
                memory=lambda: tracemalloc.get_traced_memory()[1],
            )
    finally:
        tracemalloc.stop()


def test_damaged_files_give_our_errors_or_findings(tmp_path):
    outcomes = damage(tmp_path, cases=40)
    assert (
        min(outcomes[f"{kind}: found by check, and repaired by reindex"] for kind in ("bytes", "values")) > 2
    )


def test_a_followed_table_with_a_model_survives_kills_faults_and_damage(tmp_path):
    assert followed(tmp_path, rounds=2, ids=40)["faults"] > 0


def test_the_kernel_reads_any_bytes_within_bounds_or_refuses_them():
    assert min(fuzz_decoders(1000, Random(0)).values()) > 200


def test_any_filter_is_applied_or_refused():
    assert min(fuzz_filters(2000, Random(0)).values()) > 200


def test_the_model_notices_a_lost_write():
    with Store(":memory:") as store:
        model = filled(store, 30)
        model.require_same(store)
        store.remove("anchor")
        with pytest.raises(TrialError):
            model.require_same(store)
        store.add("w0 w1 w2", id="anchor")
        with pytest.raises(TrialError, match="wrong scores"):
            model.require_scores("w0", store.search("w0", ranking="sklearn", limit=30))


def test_the_fault_trial_notices_a_missing_rollback(path, monkeypatch):
    monkeypatch.setattr(database, "roll_back", lambda sql: sql.driver.commit())
    with pytest.raises(TrialError, match="left a change behind"):
        faults.break_each_statement(path, "add", "own file", "failure", ids=45)


def test_the_command_prints_its_figures(capsys):
    assert main(["fuzz", "--cases", "20"]) == 0
    assert "  spoiled inputs refused" in capsys.readouterr().out
