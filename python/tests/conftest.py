from collections.abc import Iterator

import pytest


@pytest.fixture(scope="session", autouse=True)
def tables(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """The tests share a folder of tables, which is not the user's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FOREGONE_DIR", str(tmp_path_factory.mktemp("tables")))
        yield
