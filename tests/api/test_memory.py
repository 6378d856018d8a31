import gc


def test_a_programs_garbage_collector_is_left_as_it_was(project):
    """Freezing and unfreezing would also keep it from ever freeing the projects of earlier calls."""
    gc.freeze()
    try:
        project.models(a="select 1 as id").api.docs_generate()
        assert gc.get_freeze_count() and gc.isenabled()
    finally:
        gc.unfreeze()
