import pytest

from dronesim.flight.tune import AxisRates, Gains, Rates, RatesType, Tune
from dronesim.profile.tunes import load_tune, pilot_rates, save_tune
from dronesim.storage.errors import InputError

FAST = Tune(
    firmware=(2025, 12), rates=Rates(RatesType.KISS, AxisRates(120, 75, 10), thr_hover=30), yaw=Gains(1, 2, 3, 4)
)


def test_a_new_pilot_has_no_rates_and_gets_no_warning(home):
    assert pilot_rates(pytest.fail) is None
    assert not home.exists()


def test_the_last_tune_saved_is_current_and_the_others_stay():
    save_tune("stock", Tune())
    path = save_tune("Fast", FAST)
    assert pilot_rates(pytest.fail) == FAST.rates
    assert (load_tune("stock"), load_tune("fast"), load_tune(path)) == (Tune(), FAST, FAST)


@pytest.mark.parametrize("name", ["../up", "CON", "Жук 5.1", 'a"b\\c', " padded "])
def test_any_name_stays_in_the_tunes_folder(home, name):
    assert save_tune(name, FAST).parent == home / "tunes"
    assert (load_tune(name.strip()), pilot_rates(pytest.fail)) == (FAST, FAST.rates)


def test_an_unknown_name_gets_a_suggestion():
    save_tune("racing", FAST)
    with pytest.raises(InputError, match="did you mean 'racing'"):
        load_tune("racng")


@pytest.mark.parametrize("damaged", ["tunes/mine.toml", "current-tune.toml"])
def test_a_damaged_file_is_kept_aside_with_a_warning(home, damaged):
    save_tune("mine", FAST)
    (home / damaged).write_text("format = 1\n[rat")
    warnings = []
    assert pilot_rates(warnings.append) is None
    assert (home / f"{damaged}.damaged-1").read_text() == "format = 1\n[rat"
    assert len(warnings) == 1
    assert "damaged-1" in warnings[0]


def test_a_tune_from_a_later_release_is_left_in_place(caplog):
    path = save_tune("mine", FAST)
    path.write_text("format = 2")
    assert pilot_rates() is None
    assert path.read_text() == "format = 2"
    assert "newer dronesim" in caplog.text


def test_a_deleted_tune_is_named_in_a_warning(caplog):
    save_tune("mine", FAST).unlink()
    assert pilot_rates() is None
    assert "mine.toml" in caplog.text


def test_the_first_formats_still_open(samples, monkeypatch):
    monkeypatch.setenv("DRONESIM_HOME", str(samples / "tunes-1"))
    assert load_tune("fast") == FAST
    assert pilot_rates(pytest.fail) == FAST.rates
