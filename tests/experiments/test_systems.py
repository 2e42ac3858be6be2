from ttaudio.experiments import systems


def test_the_papers_system_is_found_to_have_two_dimensions_and_is_predicted_closely():
    study = systems.study(systems.imitation(), 12_000, seed=0)
    assert study.dimension[-1] == systems.imitation().dimension() == 2
    assert study.worst_error[-4:].max() < 0.05


def test_where_history_matters_the_predictive_state_beats_one_step_counting():
    study = systems.study(systems.doubling(), 6000, seed=0)
    assert study.dimension[-1] == systems.doubling().dimension() == 4
    assert study.error[-4:].mean() < 0.05 < 0.15 < study.counting_error[-4:].mean()
