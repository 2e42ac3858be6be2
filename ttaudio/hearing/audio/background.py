"""What the room sounds like when nobody is there."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ttaudio.hearing.audio.hops import HOP, hops
from ttaudio.hearing.audio.spectrum import BANDS, BINS, WINDOW

SILENCE = 1e-10 / BINS  # -100 dBFS in all: the floor under digital silence
SLOT = hops(0.085)
SLOTS = 64  # five and a half seconds
FIRST_LOOK = 5  # hops; whatever sounds in them was there before we listened
FIRST_MARGIN = 4.0  # since so short a look may have caught a lull
USUAL = 0.9  # the quantile of the peaks that a sound must beat
SPREAD = 60.0  # how far noise may stand over its own quietest moment; more than that is somebody
# A take may begin in a note. Its strongest partial is a narrow peak, as a drone's is, but it does not last.
SECOND_LOOK, LAST_LOOK = hops(0.06), hops(10)
NARROW, FALLEN = 20.0, 0.4  # its power over that of the valleys around it; and the share left when it has gone
VALLEY_BINS, VALLEY, VALLEY_MARGIN = (
    41,
    0.2,
    8.0,
)  # the valleys are this quantile of so many bins; noise peaks over them
GAIN_SLOTS, GAIN_PARTS = 3, 4  # it is the least median, over so many slots and parts of the spectrum
GAIN_BIAS, LEAST_GAIN = 0.55, 1.5  # what unchanged noise gives; and the least that is followed
DUCKED = 8.0  # a fall is followed only beyond this, since one part may fall alone
WASH = hops(1.5)
_GAIN_BINS = slice(8, 288)  # 90 Hz to 3.4 kHz, which any microphone has
_BLUR = np.array([0.25, 0.5, 0.25], np.float32)


class _Slots:
    """The latest slots of sound: the mean of each bin and the peak of each band."""

    def __init__(self, mean: np.ndarray, peak: np.ndarray) -> None:
        self.means, self.peaks = np.tile(mean, (SLOTS, 1)), np.tile(peak, (SLOTS, 1))
        self.count = 1

    def add(self, mean: np.ndarray, peak: np.ndarray) -> None:
        self.means[self.count % SLOTS], self.peaks[self.count % SLOTS] = mean, peak
        self.count += 1


class Background:
    """`floor` is the mean power in each bin, and `ceiling` the power that each band seldom passes.

    Both come from the last few seconds in which nobody sounded, so they follow the day and no note wears them down.
    """

    def __init__(self) -> None:
        self.floor = np.full(BINS, SILENCE, np.float32)
        self._least = BANDS @ self.floor
        self.ceiling = np.full_like(self._least, np.inf)
        self.crowded = False  # the background holds voices or music, which often pass the ceiling
        self.risen = False  # all is louder than when it was learned, and it has been scaled to match
        self._sum, self._peak = np.zeros_like(self.floor), np.zeros_like(self._least)
        self._everything = self._nobody = _Slots(self.floor, self._least)
        self._waiting: tuple[np.ndarray, np.ndarray] | None = None
        self._somebody = False
        self._first_sound: tuple[slice, float, np.ndarray] | None = None  # its peak's bins and power, and its valleys
        self._hops, self._struck = 0, -WASH

    @property
    def hisses(self) -> bool:
        """True of any real microphone."""
        return float(self.floor.sum()) > 10 * SILENCE * BINS

    def hear(self, power: np.ndarray, bands: np.ndarray, somebody: bool) -> None:
        self._hops += 1
        if self._hops < FIRST_LOOK and not power.any():  # digital silence needs no second look
            self._hops = FIRST_LOOK
        if self._hops == FIRST_LOOK:
            self._begin(power)
        self._doubt_first_sound(power)
        self._sum += power
        np.maximum(self._peak, bands, out=self._peak)
        self._somebody |= somebody
        if self._hops % SLOT:
            return
        slot = self._sum / SLOT + SILENCE, self._peak + self._least
        self._everything.add(*slot)
        if self._waiting and not self._somebody:  # a slot waits for the next, lest it held the soft start of a note
            self._nobody.add(*self._waiting)
        self._waiting = None if self._somebody else slot
        self._sum[:], self._peak[:], self._somebody = 0, 0, False
        self._estimate()

    def struck(self) -> None:
        """A loud stroke has just come. Its reverberation will lift the whole spectrum, but is not the room's noise."""
        self._struck = self._hops

    def absorb(self, seconds: float) -> None:
        """What has sounded in these last seconds is background from now on."""
        heard, count = self._everything, min(SLOTS, max(1, hops(seconds) // SLOT))
        recent = np.resize(np.arange(heard.count - count, heard.count), SLOTS) % SLOTS
        self._nobody.means[:], self._nobody.peaks[:] = heard.means[recent], heard.peaks[recent]
        self._nobody.count, self.crowded = SLOTS, True
        self._estimate()

    def _begin(self, power: np.ndarray) -> None:
        filled = float(np.sum(WINDOW[-FIRST_LOOK * HOP :] ** 2) / np.sum(WINDOW**2))
        self._assume(power / filled, FIRST_MARGIN)

    def _doubt_first_sound(self, power: np.ndarray) -> None:
        if self._hops == SECOND_LOOK:
            around = sliding_window_view(np.pad(power, VALLEY_BINS // 2, "reflect"), VALLEY_BINS)
            valleys, peak = np.sort(around)[:, int(VALLEY * VALLEY_BINS)], int(power.argmax())
            if power[peak] > NARROW * VALLEY_MARGIN * valleys[peak]:
                self._first_sound = slice(max(0, peak - 1), peak + 2), float(power[peak]), valleys
        elif self._first_sound:
            bins, was, valleys = self._first_sound
            if power[bins].max() < FALLEN * was:
                self._assume(valleys, VALLEY_MARGIN)
                self._first_sound, self._waiting, self._somebody = None, None, True
            elif self._hops > LAST_LOOK:
                self._first_sound = None

    def _assume(self, floor: np.ndarray, margin: float) -> None:
        self.floor = floor + SILENCE
        bands = BANDS @ self.floor
        self.ceiling = margin * np.maximum(bands, np.convolve(bands, _BLUR, "same"))
        self._everything, self._nobody = _Slots(self.floor, self.ceiling), _Slots(self.floor, self.ceiling)

    def _estimate(self) -> None:
        known = min(self._nobody.count, SLOTS)
        peaks = np.sort(self._nobody.peaks[:known], axis=0)
        usual, floor = peaks[int(USUAL * known)], self._nobody.means[:known].mean(axis=0)
        recent = self._everything.means
        limit = SPREAD * (recent @ BANDS.T).min(axis=0)
        self.crowded = self.crowded and bool((usual > limit).any())
        self.floor, self.ceiling, self.risen = floor, usual, False
        if self.crowded:
            return
        self.floor, self.ceiling = np.minimum(floor, SPREAD * recent.min(axis=0)), np.minimum(usual, limit)
        latest = recent.take(self._everything.count - 1 - np.arange(GAIN_SLOTS), axis=0, mode="wrap")
        gain = _gain(latest, floor) if self.hisses else 1.0
        self.risen = gain > LEAST_GAIN and self._hops > self._struck + WASH
        least, most = gain if self.risen else min(1.0, gain), DUCKED * gain
        now = SPREAD * latest.min(axis=0)
        self.floor = np.clip(self.floor, np.minimum(least * floor, now), most * floor)
        self.ceiling = np.clip(self.ceiling, np.minimum(least * usual, BANDS @ now), most * usual + self._least)


def _gain(latest: np.ndarray, floor: np.ndarray) -> float:
    """By how much the whole spectrum has just moved, even between the partials: as under an automatic gain."""
    ratios = (latest[:, _GAIN_BINS] / floor[_GAIN_BINS]).reshape(GAIN_SLOTS * GAIN_PARTS, -1)
    return float(np.sort(ratios)[:, ratios.shape[1] // 2].min()) / GAIN_BIAS
