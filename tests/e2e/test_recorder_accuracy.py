import pytest
from accuracy import BUILDS, measure


@pytest.mark.parametrize("build", BUILDS)
def test_every_span_is_within_tolerance_of_its_untraced_instructions(build, tmp_path):
    spans = list(measure(build, tmp_path))
    assert [span for span in spans if span.error > span.tolerance] == []

    assert any(span.interrupts for span in spans if span.name == "slow_interrupt")
    stalled = [span for span in spans if span.name == "step" and span.wall_ns > 500_000]
    assert bool(stalled) == (build == "block")
