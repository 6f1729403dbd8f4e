import pytest

from dronesim.flight.betaflight.configurator import COLUMNS, converted
from dronesim.flight.rates import rate_deg_s
from dronesim.flight.tune import AxisRates, Rates, RatesType

RACING = Rates(RatesType.ACTUAL, AxisRates(16, 53, 56), AxisRates(18, 67, 50), AxisRates(20, 90, 40), thr_mid=30)


@pytest.mark.parametrize(
    ("kind", "integers", "shown"),
    [
        (RatesType.ACTUAL, (7, 67, 54), ["70", "670", "0.54"]),
        (RatesType.BETAFLIGHT, (100, 70, 0), ["1.00", "0.70", "0.00"]),
        (RatesType.RACEFLIGHT, (37, 80, 50), ["370", "80", "50"]),
        (RatesType.QUICK, (100, 67, 0), ["1.00", "670", "0.00"]),
    ],
)
def test_integers_show_as_in_the_configurator(kind, integers, shown):
    assert [column.text(value) for column, value in zip(COLUMNS[kind], integers, strict=True)] == shown


@pytest.mark.parametrize("kind", RatesType)
def test_another_type_flies_nearly_the_same(kind):
    other = converted(RACING, kind)
    assert (other.type, other.thr_mid) == (kind, 30)
    for axis in range(3):
        for stick, tolerance in ((0.25, 0.05), (0.5, 0.15), (1.0, 0.04)):  # The types' shapes differ in between.
            assert rate_deg_s(other, axis, stick) == pytest.approx(rate_deg_s(RACING, axis, stick), rel=tolerance)
