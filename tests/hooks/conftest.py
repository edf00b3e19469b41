from tests.support.patience import no_waiting  # noqa: F401
