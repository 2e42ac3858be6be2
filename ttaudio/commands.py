"""Every command, defined once: all that is done to a running engine, sound apart.

A command is a plain tuple, so that it crosses between processes and into a take's cues as it is. Its time counts from
the start of its block, so it is the same in the stream and in any take.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ttaudio.controls import CONTROLS, LONGEST_TARGET, OUTSIDE_THE_ENGINE
from ttaudio.hearing.relay import Fields
from ttaudio.settings.revision import Revision
from ttaudio.settings.standing import Standing


def _engines_own(control: str) -> str:
    if control not in CONTROLS or control in OUTSIDE_THE_ENGINE:
        raise ValueError(control)
    return control


Name = Annotated[str, AfterValidator(_engines_own), Field(title="name")]
Value = Annotated[float | None, Field(ge=-1e9, le=1e9, title="value")]
Target = Annotated[str | None, Field(max_length=LONGEST_TARGET, title="target")]
Restored = Annotated[Standing, Field(title="standing")]
Time = Annotated[float, Field(ge=-1e9, le=1e9, title="time")]
TimeInBlock = Annotated[float, Field(ge=0, le=1, title="time")]
Midi = Annotated[str, Field(pattern="^([0-9a-f]{2}){1,3}$", title="message")]
Revised = Annotated[Revision, Field(title="revision")]
Hearing = Annotated[Fields, Field(title="fields")]
Port = Annotated[str, Field(title="port")]
Beat = Annotated[float, Field(ge=-1e9, le=1e9, title="beat")]
Tempo = Annotated[float, Field(ge=-1e9, le=1e9, title="tempo")]
Gain = Annotated[float, Field(ge=0, le=1, title="gain")]
Seconds = Annotated[float, Field(ge=0, le=1e9, title="seconds")]

Command = (
    Annotated[tuple[Literal["control"], Name, Value], Field(description="Work a control.")]
    | Annotated[
        tuple[Literal["control"], Name, Value, Target], Field(description="Work a control for a choir or a section.")
    ]
    | Annotated[
        tuple[Literal["restore"], Restored], Field(description="Set a new engine as the performer left the last one.")
    ]
    | Annotated[
        tuple[Literal["note"], TimeInBlock, Midi, Port], Field(description="A person's MIDI message, in hexadecimal.")
    ]
    | Annotated[
        tuple[Literal["sent"], Time, Midi], Field(description="A MIDI message went out, so its echo is not a person.")
    ]
    | Annotated[tuple[Literal["heard"], Port, Hearing], Field(description="What was heard in a browser's microphone.")]
    | Annotated[tuple[Literal["revise"], Revised], Field(description="Take up a saved preset at the next bar line.")]
    | Annotated[tuple[Literal["sync"], Time, Beat, Tempo], Field(description="A reading of an outside clock.")]
    | Annotated[tuple[Literal["fade"], Gain, Seconds], Field(description="Fade to a gain from 0 to 1.")]
    | Annotated[tuple[Literal["stop"], Seconds], Field(description="Fade out and finish.")]
)
