"""The forecast of `interlock`: where a person's strokes will fall."""

from ttaudio.agents.forecast import Forecast


class StrokeForecast(Forecast):
    name = "strokes"
