import pytest

from dronesim.flight.tune import AxisRates, Gains, Rates, RatesType, Tune
from dronesim.profile.settings import Chosen, Settings, SettingsStore, Sound
from dronesim.profile.tunes import load_tune, save_tune
from dronesim.storage.errors import InputError

FAST = Tune(
    firmware=(2025, 12), rates=Rates(RatesType.KISS, AxisRates(120, 75, 10), thr_hover=30), yaw=Gains(1, 2, 3, 4)
)


def pilot_rates():
    return SettingsStore(pytest.fail).current.rates


def test_a_new_pilot_has_no_rates_and_gets_no_warning(home):
    assert pilot_rates() is None
    assert not home.exists()


def test_the_last_tune_saved_gives_the_rates_and_the_others_stay():
    save_tune("stock", Tune())
    path = save_tune("Fast", FAST)
    assert pilot_rates() == FAST.rates
    assert (load_tune("stock"), load_tune("fast"), load_tune(path)) == (Tune(), FAST, FAST)


@pytest.mark.parametrize("name", ["../up", "CON", "Жук 5.1", 'a"b\\c', " padded "])
def test_any_name_stays_in_the_tunes_folder(home, name):
    assert save_tune(name, FAST).parent == home / "tunes"
    assert (load_tune(name.strip()), pilot_rates()) == (FAST, FAST.rates)


def test_an_unknown_name_gets_a_suggestion():
    save_tune("racing", FAST)
    with pytest.raises(InputError, match="did you mean 'racing'"):
        load_tune("racng")


def test_saving_a_tune_keeps_the_other_settings():
    SettingsStore(pytest.fail).edit("sound", volume=5)
    save_tune("mine", FAST)
    assert SettingsStore(pytest.fail).current == Settings(
        Chosen(release=FAST.firmware), sound=Sound(5), rates=FAST.rates
    )


def test_settings_from_a_later_release_are_not_saved_over(home):
    home.mkdir()
    (home / "settings.toml").write_text("format = 2")
    with pytest.raises(InputError, match="newer dronesim"):
        save_tune("mine", FAST)
    assert (home / "settings.toml").read_text() == "format = 2"


def test_the_first_format_still_opens(samples, monkeypatch):
    monkeypatch.setenv("DRONESIM_HOME", str(samples / "tunes-1"))
    assert load_tune("fast") == FAST
