from tests.support.notebook import notebook  # noqa: F401
