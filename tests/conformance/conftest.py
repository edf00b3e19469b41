import pytest

from tests.conformance.specimen import EXAMPLES, ONE_OF_EACH, Specimen
from tests.support.patience import no_waiting  # noqa: F401


@pytest.fixture
def build(home, project):
    built = []

    def make(name, elsewhere=False):
        """`elsewhere` is another user's home and project."""
        other = home / f"home{len(built)}"
        if elsewhere:
            (other / "project" / ".git").mkdir(parents=True)
        built.append(Specimen(name, other, other / "project") if elsewhere else Specimen(name, home, project))
        return built[-1]

    yield make
    for specimen in built:
        specimen.close()


@pytest.fixture(params=EXAMPLES)
def example(request, build):
    """Every layout and version of every format."""
    return build(request.param)


@pytest.fixture(params=ONE_OF_EACH)
def one_of_each(request, build):
    return build(request.param)
