"""What gets worse when people's calls are taken away from one learner at a time. The players are scripted."""

import numpy as np

from tests.removal import SCENES, with_and_without


def run(options):
    for scene, (learner, _) in SCENES.items():
        heard, unheard = np.mean([with_and_without(scene, seed) for seed in range(1 if options.quick else 10)], axis=0)
        yield f"{scene.__name__.replace('_', ' ')}: {heard:.0%}, and {unheard:.0%} if {learner.__name__} hears nobody"
