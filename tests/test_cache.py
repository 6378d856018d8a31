import pytest

from catalog import cache as caching
from catalog.cache import Cache, content_key


def filled(path):
    cache = Cache(path, list[str])
    cache.put(content_key("a"), ["first"])
    cache.put(content_key("b"), ["second"])
    cache.save()
    return path


def test_keeps_only_what_the_last_run_used(tmp_path):
    path = filled(tmp_path / "store")
    cache = Cache(path, list[str])
    assert cache.get(content_key("a")) == ["first"]
    cache.save()
    assert Cache(path, list[str]).get(content_key("a")) == ["first"]
    assert Cache(path, list[str]).get(content_key("b")) is None


@pytest.mark.parametrize("damage", [lambda b: b"", lambda b: b[:-3], lambda b: b.replace(b"first", b"worst")])
def test_a_damaged_file_reads_as_empty(tmp_path, damage):
    path = filled(tmp_path / "store")
    path.write_bytes(damage(path.read_bytes()))
    assert Cache(path, list[str]).get(content_key("a")) is None
    assert Cache(filled(path), list[str]).get(content_key("a")) == ["first"]


def test_a_value_of_another_type_is_a_miss(tmp_path):
    assert Cache(filled(tmp_path / "store"), int).get(content_key("a")) is None


def test_keys_tell_where_one_input_ends():
    assert content_key("ab", "c") != content_key("a", "bc")


def test_spare_entries_are_kept_while_they_fit(tmp_path):
    path = filled(tmp_path / "store")
    cache = Cache(path, list[str])
    cache.put(content_key("c"), ["third"])
    cache.save(spare_bytes=10)
    assert [content_key(name) in Cache(path, list[str]) for name in "abc"] == [True, False, True]


@pytest.fixture
def become(tmp_path, monkeypatch):
    """Switch to another user, who has a cache folder of their own."""

    def switch(name):
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / name))
        caching._signing_key.cache_clear()

    yield switch
    caching._signing_key.cache_clear()


def test_another_users_file_reads_as_empty(tmp_path, become):
    become("ann")
    path = filled(tmp_path / "store")
    become("bob")
    assert Cache(path, list[str]).get(content_key("a")) is None
    become("ann")
    assert Cache(path, list[str]).get(content_key("a")) == ["first"]
    assert (tmp_path / "ann/catalog/key").stat().st_mode & 0o077 == 0


def test_with_nowhere_for_the_key_nothing_outlives_the_process(tmp_path, become):
    (tmp_path / "a file").touch()
    become("a file")
    path = filled(tmp_path / "store")
    become("a file")
    assert Cache(path, list[str]).get(content_key("a")) is None


def test_a_small_change_is_appended_until_the_file_has_too_much_slack(tmp_path):
    path, sizes = tmp_path / "store", []
    for edit in range(30):
        cache = Cache(path, str)
        for number in range(200):
            cache.put(content_key(number), "x" * 200)
        cache.put(content_key("edit", edit), "y" * 200)
        before = path.read_bytes() if edit else b""
        cache.save()
        sizes.append(path.stat().st_size)
        assert Cache(path, str).get(content_key("edit", edit)) == "y" * 200
        assert edit != 1 or path.read_bytes().startswith(before)
    assert sizes[0] < max(sizes) < sizes[0] * 1.06
    path.write_bytes(path.read_bytes()[:-1])
    assert Cache(path, str).get(content_key(0)) is None


def test_a_file_of_several_parts_reads_whole(tmp_path):
    cache, numbers = Cache(tmp_path / "store", int), range(2_500)
    for number in numbers:
        cache.put(content_key(number), number)
    cache.save()
    cache = Cache(tmp_path / "store", int)
    assert [cache.get(content_key(number)) for number in numbers] == list(numbers)
