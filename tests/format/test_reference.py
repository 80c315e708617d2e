from pathlib import Path

from branchline.spec.reference import reference


def test_the_reference_is_current():
    page = Path(__file__).parents[2] / "docs" / "reference.md"
    assert page.read_text() == reference(), (
        "run: python -m branchline.spec.reference > docs/reference.md"
    )
