"""links.py ROOT: names each link in the project's pages that leads nowhere, and fails if one does."""

import re
import sys
from pathlib import Path

FOLDERS = ["configs", "docs", "labs", "plugins", "tests"]


def prose(page: Path) -> str:
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page: Path, link: str) -> bool:
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def main(root: Path) -> int:
    pages = [
        *root.glob("*.md"),
        *(page for name in FOLDERS for page in (root / name).rglob("*.md")),
    ]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([^)\s]+)\)", prose(page))
        if not link.startswith("https://")
    ]
    broken = [f"{page}: {link}" for page, link in links if not resolves(page, link)]
    print(*broken, f"{len(broken)} of {len(links)} links lead nowhere", sep="\n")
    return int(bool(broken) or not links)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
