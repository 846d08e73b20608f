from tests.faults import kills, survives


def test_seeded_kills_leave_the_metrics_of_an_undisturbed_run(tmp_path):
    survives(tmp_path, {"kills": lambda *arguments: kills(*arguments, 3, 8)}, ["lupi@clips"])
