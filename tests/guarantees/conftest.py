from tests.guarantees.killing import start  # noqa: F401
