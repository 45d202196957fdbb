"""Relative links and their anchors resolve."""

from urllib.parse import unquote, urlsplit

from docs.pages import MANUAL_PATHS, PROJECT_ROOT, parametrize_paths, read_page

ALL_PATHS = sorted(
    path
    for pattern in ("*.md", "docs/**/*.md", "fixtures/**/*.md")
    for path in PROJECT_ROOT.glob(pattern)
)


def is_resolvable(link_target, page_path):
    url = urlsplit(link_target)
    if url.scheme:
        return True
    target_path = page_path.parent / unquote(url.path) if url.path else page_path
    if not target_path.exists():
        return False
    return not url.fragment or unquote(url.fragment) in read_page(target_path).anchors


@parametrize_paths(ALL_PATHS)
def test_relative_links_resolve(path):
    link_targets = read_page(path).link_targets
    assert [target for target in link_targets if not is_resolvable(target, path)] == []


def test_readme_links_to_every_page():
    readme_path, *page_paths = MANUAL_PATHS
    expected = {path.relative_to(PROJECT_ROOT).as_posix() for path in page_paths}
    assert expected <= set(read_page(readme_path).link_targets)
