import pytest

pytest.register_assert_rewrite("tests.model.mesh_files.channel")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """For property tests, which cannot use a fixture that is made for each test."""
    return tmp_path_factory.mktemp("meshes")
