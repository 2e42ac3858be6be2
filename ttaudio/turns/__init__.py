"""Who calls next: the reflex and the learners. Nothing here knows about audio."""
