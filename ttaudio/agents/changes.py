"""The forecast of `accompany`: which chord a person will be playing."""

from ttaudio.agents.forecast import Forecast


class ChangeForecast(Forecast):
    name = "changes"
